package state

// AssignmentItems hold the values of variables that no record accounts for. The Body is a list of a name and a value,
// Seq numbers the assignment, and Order and Line are the loop whose deleted pass made it, or 0 for one from outside.
const AssignmentItems RunItemKind = "assignment"
