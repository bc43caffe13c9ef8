// What both agents compute, so that only the runtime around it differs.

export const summary = (text, { orderId }) => `${orderId}: ${text}`;

export const chunk = (index) => `word ${index} `;

export async function* chunks(count) {
  for (let index = 0; index < count; index++) yield chunk(index);
}
