// A case has:
// - `work`, its name in the table, and `size`, the smaller of its two sizes;
// - `needs`, the methods and traits that an interface must have;
// - `prepare(via, size, afterwards)`, which returns the work to time. That throws unless the answer is right;
// - `once`, if the prepared work can be timed repeatedly, and `agent`, if that is not agents/main.js.
import * as approvals from "./approvals.js";
import * as calls from "./calls.js";
import * as conversations from "./conversations.js";
import * as messages from "./messages.js";
import * as operators from "./operators.js";
import * as output from "./output.js";
import * as waits from "./waits.js";

const groups = [messages, output, calls, waits, approvals, conversations, operators];

export const cases = Object.assign({}, ...groups.map((group) => group.cases));
