/** A file given by URL could not be fetched, or the skill does not accept it. The caller sees the message. */
export class FileRefused extends Error {
  override readonly name = "FileRefused";
  readonly code = "FILE_REFUSED";
}
