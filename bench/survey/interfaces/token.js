import { tokenFor } from "../../servers/issuer.js";

/** The caller of every case that names no other. */
export const TOKEN = await tokenFor({ user: "surveyor", tenant: "survey" });

export const bearing = (token = TOKEN) => ({ authorization: `Bearer ${token}` });
