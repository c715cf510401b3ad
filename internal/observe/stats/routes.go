package stats

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// lastMillis is the end of the year 9999.
const lastMillis = 253_402_300_799_999

// Routes returns the routes of the sums.
func (r Reader) Routes() []route.Route {
	return []route.Route{
		route.Returns("GET /api/stats", route.Viewer, "Sum up the runs of a span of time, by default the last hour, and the queues", r.serve,
			route.Time("from", lastMillis), route.Time("to", lastMillis), route.Count("stepSeconds", 0), route.Text("workflowName")),
		route.Returns("GET /api/stats/tokens", route.Viewer, "Sum up by workflow the tokens of the runs of a span of time, by default the last day", r.serveTokens,
			route.Time("from", lastMillis), route.Time("to", lastMillis), route.Text("workflowName")),
	}
}

func (r Reader) serveTokens(in *route.Request) (*model.TokenStats, error) {
	return r.Tokens(in.Ctx, Query{From: route.IfGiven(in, "from", in.Time), To: route.IfGiven(in, "to", in.Time), Workflow: in.Text("workflowName")})
}

func (r Reader) serve(in *route.Request) (*model.Stats, error) {
	return r.Stats(in.Ctx, Query{
		From: route.IfGiven(in, "from", in.Time), To: route.IfGiven(in, "to", in.Time), StepSeconds: in.Int("stepSeconds"), Workflow: in.Text("workflowName"),
	})
}
