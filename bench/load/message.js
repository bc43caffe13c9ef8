import { summary } from "../programs/work.js";

const ORDER = { orderId: "A-1042", cents: 1999 };
const DATA_PART = JSON.stringify({ data: ORDER, mediaType: "application/json" });

/** A SendMessage request as JSON. Its text repeats the message id, so no two requests have the same answer. */
export const sendParams = (messageId) =>
  `{"message":{"messageId":"${messageId}","role":"ROLE_USER","parts":[{"text":"Explain ${messageId}"},${DATA_PART}]}}`;

/** The text of the artifact that the request must end with. */
export const answerTo = (messageId) => summary(`Explain ${messageId}`, ORDER);

export const wrong = (answer) => new Error(`Wrong answer: ${answer}`);
