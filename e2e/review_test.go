package e2e

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

func TestAReviewWarnsOfASchemaThatDoesNotCompile(t *testing.T) {
	t.Parallel()
	var review model.Review
	harness.Start(t, harness.Options{}).Must("POST", "/metadata/workflow/review", `{"name": "w",
		"inputSchema": {"name": "s", "type": "JSON", "data": {"type": 7}}, "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`, &review)
	if len(review.Errors) > 0 || len(review.Warnings) != 1 || !strings.Contains(review.Warnings[0].Message, "does not compile") {
		t.Errorf("got %+v", review)
	}
}
