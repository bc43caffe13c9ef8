import { asking, expectEqual, expectText, inBatches, newTenant } from "./helpers.js";

const approve = ({ api }, token, id) => api.post(`/approvals/${id}/approve`, token);

const pending = ({ api }, token, count) => api.listAtLeast(count, "approvals", "/approvals", token);

export const cases = {
  approvals: {
    work: "Approvals of a streamed task, one after another",
    size: 60,
    needs: ["showsApprovals"],
    async prepare(via, count) {
      const { token, operator } = await newTenant();
      const onApproval = (id) => approve(via.direct, operator, id);
      return () => expectText(via.stream(asking("approvals", count), { token, onApproval }), `${count}`);
    },
  },
  "map-approvals": {
    work: "Approvals of a task, all open at once",
    size: 60,
    needs: ["api"],
    async prepare(via, count) {
      const { token, operator } = await newTenant();
      return async () => {
        const { task } = await via.send(asking("mapApprovals", count), { token, returnImmediately: true });
        for (const { id } of await pending(via, operator, count)) await approve(via, operator, id);
        await expectText(via.watch(task.id, token), `${count}`);
      };
    },
  },
  approvers: {
    work: "Tasks that each need two approvers",
    size: 30,
    needs: ["api"],
    async prepare(via, count) {
      const { token, operator, secondOperator } = await newTenant();
      return async () => {
        await inBatches(count, () => via.send(asking("twoApprovers"), { token }));
        const decide = async ({ id, taskId }) => {
          expectEqual((await approve(via, operator, id)).votes, 1);
          expectEqual((await approve(via, secondOperator, id)).votes, 2);
          await expectText(via.watch(taskId, token), "1");
        };
        await Promise.all((await pending(via, operator, count)).map(decide));
      };
    },
  },
};
