import { agent, skill } from "legate";
import { z } from "zod";
import { employeesOf } from "./records.js";

const input = z.object({ department: z.string() });

export default agent({
  name: "HR reports",
  description: "Reports on a department",
  version: "1.0.0",
  // A model could choose here, and be talked into anything. Whatever it picks, that skill's checks come next.
  route: (message) => (message.parts.some(({ text = "" }) => /pay|salar/i.test(text)) ? "payroll" : "report"),
  skills: {
    report: skill({
      description: "A general report on a department",
      effect: "read",
      scopes: ["reports.read"],
      input,
      // Only the fields named here leave the skill, although the handler reads whole records.
      output: z.object({ employees: z.array(z.object({ name: z.string() })) }),
      run: ({ department }) => ({ employees: employeesOf(department) }),
    }),
    payroll: skill({
      description: "A department's salaries, for its manager",
      effect: "read",
      private: true,
      // The calling agent needs the permission, and so does the user for whom it acts.
      scopes: ["payroll.read"],
      input,
      authorize: ({ department }, { user }) => employeesOf(department).some(({ manager }) => manager === user),
      run: ({ department }) => ({ employees: employeesOf(department) }),
    }),
  },
});
