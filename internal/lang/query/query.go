// Package query parses the search language, such as
//
//	workflowType = order AND (status IN (FAILED, TIMED_OUT) OR endTime IS NULL)
//
// into a tree that a store turns into SQL. A tree holds only known fields and
// is bounded in size and depth. Its values are users' text: bind them as parameters.
package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
)

// Subject is what a search lists.
type Subject int

// The subjects of a search.
const (
	Workflows Subject = iota
	Tasks
)

// Field is something to filter or sort by, under its name in the language.
type Field string

// The fields of both subjects.
const (
	WorkflowID   Field = "workflowId"
	WorkflowType Field = "workflowType"
	Status       Field = "status"
	StartTime    Field = "startTime"
	EndTime      Field = "endTime"
	UpdateTime   Field = "updateTime"
)

// The fields of workflows only.
const (
	CorrelationID    Field = "correlationId"
	ParentWorkflowID Field = "parentWorkflowId"
	Classifier       Field = "classifier"
	Partition        Field = "partition"
	Version          Field = "version"
	Compensation     Field = "compensation"
)

// The fields of tasks only.
const (
	TaskID      Field = "taskId"
	TaskType    Field = "taskType"
	TaskDefName Field = "taskDefName"
	WorkerID    Field = "workerId"
	// QueueDomain is the domain of the queue that an open task is in, as statistics show it.
	QueueDomain Field = "queueDomain"
)

// Workflows can also be filtered by labels.<key>, skills.<id> and skills.<id>.version.
const (
	LabelPrefix   = "labels."
	SkillPrefix   = "skills."
	versionSuffix = ".version"
)

// IsTime reports whether f is in epoch milliseconds.
func (f Field) IsTime() bool { return f == StartTime || f == EndTime || f == UpdateTime }

// IsNumber reports whether f is compared with Expr.Numbers instead of Expr.Values.
func (f Field) IsNumber() bool {
	return f.IsTime() || f == Version || f.Tag() != "" && f.Tag() != string(f)
}

// Tag returns the name of the run's tag that holds f, or "".
func (f Field) Tag() string {
	if id, isSkill := strings.CutPrefix(string(f), SkillPrefix); isSkill {
		return SkillPrefix + strings.TrimSuffix(id, versionSuffix)
	}
	if f == Partition || f == Compensation || strings.HasPrefix(string(f), LabelPrefix) {
		return string(f)
	}
	return ""
}

// Fields lists the fields that s can be searched and sorted by.
func (s Subject) Fields() []Field {
	common := []Field{WorkflowID, WorkflowType, Status, StartTime, EndTime, UpdateTime}
	if s == Tasks {
		return append(common, TaskID, TaskType, TaskDefName, WorkerID, QueueDomain)
	}
	return append(common, CorrelationID, ParentWorkflowID, Classifier, Version, Partition, Compensation)
}

func (s Subject) field(name string) (Field, error) {
	fields := s.Fields()
	if slices.Contains(fields, Field(name)) {
		return Field(name), nil
	}
	return "", fault.Invalid("unknown field %.60q; use one of %s", name, strings.Join(slice.Strings(fields), ", "))
}

// Op is a comparison. It has one operand unless stated.
type Op string

// The comparisons.
const (
	OpEqual      Op = "="
	OpNotEqual   Op = "!=" // also holds where the field is absent
	OpLess       Op = "<"
	OpGreater    Op = ">"
	OpIn         Op = "IN"          // one or more operands
	OpBetween    Op = "BETWEEN"     // two operands, both included
	OpStartsWith Op = "STARTS_WITH" // text only; * is an ordinary character
	OpLike       Op = "LIKE"        // text only; * stands for any text, and nothing else is special
	OpIsNull     Op = "IS NULL"     // no operand; absent, empty, or a time of 0
	OpIsNotNull  Op = "IS NOT NULL" // no operand
)

// Expr is a conjunction (And), a disjunction (Or) or one comparison (the rest).
type Expr struct {
	And, Or []*Expr
	Field   Field
	Op      Op
	Values  []string // the operands, unless the field is a number
	Numbers []int64  // the operands of a time, in epoch milliseconds, or of a version
}

// Order is one key of a sort.
type Order struct {
	Field      Field
	Descending bool
}

// sortAliases are other names under which clients sort.
var sortAliases = map[Subject]map[string]Field{
	Workflows: {"name": WorkflowType, "workflowName": WorkflowType, "createTime": StartTime},
	Tasks:     {"name": TaskDefName, "createTime": StartTime},
}

// ParseSort reads keys such as "status:ASC|startTime:DESC". A key without a
// direction ascends. Blank text gives no keys, and a field is listed at most once.
func ParseSort(subject Subject, text string) ([]Order, error) {
	var orders []Order
	for key := range strings.SplitSeq(text, "|") {
		if strings.TrimSpace(key) == "" {
			continue
		}
		name, direction, _ := strings.Cut(key, ":")
		name = strings.TrimSpace(name)
		field, err := subject.field(string(cmp.Or(sortAliases[subject][name], Field(name))))
		if err != nil {
			return nil, fault.Invalid("sort: %w", err)
		}
		direction = strings.ToUpper(strings.TrimSpace(direction))
		if direction != "" && direction != "ASC" && direction != "DESC" {
			return nil, fault.Invalid("sort: the direction of %s must be ASC or DESC, not %.60q", field, direction)
		}
		if !slices.ContainsFunc(orders, func(o Order) bool { return o.Field == field }) {
			orders = append(orders, Order{Field: field, Descending: direction == "DESC"})
		}
	}
	return orders, nil
}
