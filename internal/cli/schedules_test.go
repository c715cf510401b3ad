package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

const nightly = `name: nightly
cronExpression: 0 2 29 2 *
zoneId: Europe/Oslo
startWorkflowRequest: {name: crawl, input: {depth: 2}}
`

func TestSchedulesAreAppliedAndImported(t *testing.T) {
	t.Parallel()
	n, file := serve(t), write(t, "nightly.yaml", nightly)
	n.call("apply", file).exits(0, `^created +schedule "nightly"`)
	n.call("apply", file).exits(0, `^0 created, 0 updated, 1 unchanged`)
	n.call("apply", write(t, "nightly.yaml", nightly+"overlapPolicy: SKIP")).exits(0, `^updated +schedule "nightly"`)

	other := serve(t)
	other.call("import", "--from", n.url).exits(0, `^created +schedule "nightly"`, `^schedule "nightly": difference: paused: fires here`)
	other.call("import", "--from", n.url).exits(0, `^0 created, 0 updated, 1 unchanged`)
}

func TestApplyKeepsAPauseUnlessTheFileSaysOtherwise(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.call("apply", write(t, "nightly.yaml", nightly+"paused: true\npausedReason: incident")).exits(0, `^created`)
	n.call("apply", write(t, "nightly.yaml", nightly)).exits(0, `^unchanged`)
	n.call("apply", write(t, "nightly.yaml", nightly+"overlapPolicy: SKIP")).exits(0, `^updated`)
	n.call("apply", write(t, "nightly.yaml", nightly+"overlapPolicy: SKIP\npaused: true\npausedReason: incident")).exits(0, `^unchanged`)
	n.call("apply", write(t, "nightly.yaml", nightly+"overlapPolicy: SKIP\npaused: false")).exits(0, `^updated`)
	n.call("apply", write(t, "nightly.yaml", nightly+"overlapPolicy: SKIP\npaused: false")).exits(0, `^unchanged`)
}

func TestApplyClearsWhatAFileLacksAndImportKeepsIt(t *testing.T) {
	t.Parallel()
	const workflow = "---\nname: crawl\ntasks: [{name: a, taskReferenceName: a}]\n"
	n, source := serve(t), serve(t)
	plain, extended := write(t, "plain.yaml", nightly+workflow), write(t, "more.yaml", nightly+"overlapPolicy: SKIP\n"+workflow+"labels: {team: web}")
	source.call("apply", plain).exits(0)
	n.call("apply", extended).exits(0)
	n.call("import", "--from", source.url).exits(0, `^0 created, 0 updated, 2 unchanged`)
	n.call("apply", plain).exits(0, `^0 created, 2 updated`)
	n.call("apply", plain).exits(0, `^0 created, 0 updated, 2 unchanged`)
}

func TestSchedulesAreValidated(t *testing.T) {
	t.Parallel()
	launch(t, "validate", "--strict", write(t, "good.yaml", nightly)).exits(0)
	launch(t, "validate", write(t, "bad.yaml", "name: s\ncronExpression: 0 25 * * *\nzoneId: Oslo")).exits(cli.ExitFailure,
		`bad.yaml:2:1: error: cronExpression: .*25`, `bad.yaml:3:1: error: zoneId: "Oslo" is not a time zone`, `error: startWorkflowRequest: is required`)
	doubtful := "name: s\ncronExpression: 0 2 30 2 *\ntimezone: UTC\nstartWorkflowRequest: {name: w, correlationId: '${scheduledDate}'}"
	launch(t, "validate", write(t, "doubtful.yaml", doubtful)).exits(0,
		`:2:1: warning: cronExpression: names a date that never comes`, `:3:1: warning: timezone: is not a known field`, `unless expandRequest is true`)
}
