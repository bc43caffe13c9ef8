/** Stands in for the HR system. The agent's own account can read all of it. */
const EMPLOYEES = [
  { name: "Employee 1", department: "sales", manager: "sales-lead", salary: 71_000 },
  { name: "Employee 2", department: "sales", manager: "sales-lead", salary: 64_500 },
  { name: "Employee 3", department: "research", manager: "research-lead", salary: 98_250 },
];

export const employeesOf = (department: string) => EMPLOYEES.filter((employee) => employee.department === department);
