package definition

import (
	"cmp"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Diff returns the change as a unified diff of tidy YAML. It shows no credential.
func (c Change) Diff() (string, error) {
	var before, after []byte
	var err error
	from, to := "(none)", "(none)"
	if c.Old != nil {
		from = "server: " + c.Old.String()
		before, err = c.Old.YAML()
	}
	if c.Action != Deleted && err == nil {
		to = c.Source.File + ": " + c.String()
		after, err = c.yaml(maskedInputs(c.Old))
	}
	if err != nil {
		return "", err
	}
	_, text, differs := strings.Cut(string(diff.Diff("", before, "", after)), "@@")
	if !differs {
		text = " " + cmp.Or(c.Reason, "a credential differs, or the server does not show it") + " @@\n"
	}
	oneLine := strings.NewReplacer("\n", `\n`)
	return "--- " + oneLine.Replace(from) + "\n+++ " + oneLine.Replace(to) + "\n@@" + text, nil
}
