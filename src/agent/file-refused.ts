/** A file that the request named by URL could not be fetched, or is not one that the skill takes. The caller sees why. */
export class FileRefused extends Error {
  override readonly name = "FileRefused";
  readonly code = "FILE_REFUSED";
}
