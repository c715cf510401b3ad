package validate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/signature"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxWebhookName = 255
	// maxWebhookTargets bounds the workflows that one delivery starts, and those that it is kept for.
	maxWebhookTargets = 100
)

var webhookID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

// Webhook lists the reasons to refuse a webhook. It lets a secret be absent, since a save keeps the stored one.
func Webhook(w *model.Webhook) fault.Violations {
	var r report
	r.need(w.Name != "", field("name"), "a webhook needs a name")
	if r.pathName(field("name"), w.Name); len(w.Name) > maxWebhookName {
		r.add(field("name"), "is longer than %d bytes", maxWebhookName)
	}
	r.need(w.ID == "" || webhookID.MatchString(w.ID), field("id"), "must be 1 to 100 letters, digits, '_' or '-'")
	r.need(w.Expression == "", field("expression"), "is not supported: give an event handler of the event webhook:NAME a condition")
	r.verifier(w)
	r.need(w.IDHeader == "" || w.IDPath == "", field("idPath"), "give idHeader or idPath, not both")
	r.headerName(field("idHeader"), w.IDHeader)
	if _, err := expr.ParsePath(w.IDPath); w.IDPath != "" && err != nil {
		r.addValue(field("idPath"), w.IDPath, "is not a JSONPath: %v", err)
	}
	r.webhookTargets(field("workflowsToStart"), w.WorkflowsToStart)
	r.webhookTargets(field("receiverWorkflowNamesToVersions"), w.Receivers)
	return r.found
}

func (r *report) verifier(w *model.Webhook) {
	if !slices.Contains(w.Verifier.Values(), w.Verifier) {
		r.addValue(field("verifier"), string(w.Verifier), "must be one of %v", w.Verifier.Values())
	}
	r.need(w.Verifier != model.VerifierHMAC || w.HeaderKey != "", field("headerKey"), "HMAC_BASED needs the name of the header that has the signature")
	r.need(w.Verifier != model.VerifierHeaders || w.SecretValue == "", field("secretValue"), "is not checked under HEADER_BASED: put it in headers")
	r.headerName(field("headerKey"), w.HeaderKey)
	r.credential(field("secretValue"), w.SecretValue)
	if w.Verifier == model.VerifierStandard && signature.IsLiteral(w.SecretValue) && signature.StandardKey(w.SecretValue) == nil {
		r.add(field("secretValue"), "under STANDARD_WEBHOOKS it is the key in base64, with or without whsec_ in front")
	}
	for _, name := range slices.Sorted(maps.Keys(w.Headers)) {
		at, value := field("headers").field(name), w.Headers[name]
		r.need(name != "", at, "a header needs a name")
		r.headerName(at, name)
		r.credential(at, value)
		r.need(httpguts.ValidHeaderFieldValue(value), at, "has a character that no header can carry")
	}
}

func (r *report) headerName(at *path, name string) {
	if name != "" && !httpguts.ValidHeaderFieldName(name) {
		r.addValue(at, name, "is not the name of a header")
	}
}

// credential never reports the value. A mistyped expression would be a key that anyone who reads the file knows.
func (r *report) credential(at *path, value string) {
	_, _, named := signature.Reference(value)
	r.need(named || !isExpression(value), at, "may name a secret only as ${workflow.secrets.NAME}, alone or after a word such as Bearer")
	r.need(strings.TrimSpace(value) == value, at, "begins or ends with white space")
}

func (r *report) webhookTargets(at *path, versions map[string]int) {
	if len(versions) > maxWebhookTargets {
		r.add(at, "has %d workflows, and the limit is %d", len(versions), maxWebhookTargets)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		r.need(name != "", at, "a workflow needs a name")
		r.name(at.field(name), name)
		r.need(versions[name] >= 0, at.field(name), "is a version, or 0 for the latest")
	}
}

// WebhookWarnings lists the likely mistakes in a webhook that Webhook lets through.
func WebhookWarnings(w *model.Webhook, options Options) []Warning {
	var r report
	known := workflows(options.Workflows).withInline()
	for _, name := range slices.Sorted(maps.Keys(w.WorkflowsToStart)) {
		var version *int
		if given := w.WorkflowsToStart[name]; given != 0 {
			version = &given
		}
		r.workflowName(field("workflowsToStart").field(name), name, version, known)
	}
	for _, name := range slices.Sorted(maps.Keys(w.Receivers)) {
		at := field("receiverWorkflowNamesToVersions").field(name)
		if named := r.workflowName(at, name, nil, known); len(named) > 0 && !slices.ContainsFunc(named, mayWaitForWebhook) {
			r.add(at, "the workflow %.80q has no WAIT_FOR_WEBHOOK task of its own: name the sub-workflow that has it", name)
		}
	}
	if w.Verifier == model.VerifierHMAC && w.IDPath == "" {
		r.add(field("idPath"), "is empty, so whoever sees a delivery can send it again: HMAC_BASED signs no header and no time")
	}
	return r.warnings()
}

func mayWaitForWebhook(def *model.WorkflowDef) bool {
	for task := range def.AllTasks() {
		if runs := kind.Latest().RunsAs(task).Type; runs == model.TypeWaitForWebhook || runs == model.TypeForkJoinDynamic || runs == model.TypeDynamic {
			return true
		}
	}
	return false
}
