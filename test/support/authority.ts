import "reflect-metadata";
import { KeyObject } from "node:crypto";
import * as x509 from "@peculiar/x509";

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const generate = () => crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);

/** A certificate authority. `issue` takes alternative names, such as `{ type: "dns", value: "localhost" }`. */
export async function createAuthority(name = "CN=Test authority") {
  const keys = await generate();
  const extensions = [new x509.BasicConstraintsExtension(true, undefined, true)];
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    name,
    keys,
    signingAlgorithm: algorithm,
    extensions,
  });
  return {
    ca: root.toString("pem"),
    async issue(...names: x509.JsonGeneralName[]) {
      const { publicKey, privateKey } = await generate();
      const certificate = await x509.X509CertificateGenerator.create({
        subject: "CN=leaf",
        issuer: name,
        publicKey,
        signingKey: keys.privateKey,
        signingAlgorithm: algorithm,
        extensions: [new x509.SubjectAlternativeNameExtension(names)],
      });
      const key = KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString();
      return { cert: certificate.toString("pem"), key };
    },
  };
}
