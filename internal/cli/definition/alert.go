package definition

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

// AlertRule is the kind whose values are *model.AlertRule.
var AlertRule = &Kind{
	Noun:      "alert rule",
	path:      []string{"metadata", "alerts"},
	folder:    "alerts",
	marks:     []string{"type"},
	optional:  true,
	matches:   looksLikeAlertRule,
	empty:     func() any { return new(model.AlertRule) },
	identify:  func(value any) (string, *int) { return value.(*model.AlertRule).Name, nil },
	unstamped: func(value any) any { return value.(*model.AlertRule).WithDefaults() },
	check: func(value any, _ []byte, _ validate.Options) (fault.Violations, []validate.Warning) {
		rule := value.(*model.AlertRule)
		return validate.AlertRule(rule), validate.AlertRuleWarnings(rule)
	},
}
