package stats

import (
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/storetest"
	"github.com/attacca-engine/attacca/model"
)

func TestAWorkersQueueThatIsNamedLikeTheServersOwnIsAddedToIt(t *testing.T) {
	db, err := sqlite.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	start := storetest.Start(1, storetest.Ready(kind.Of(model.TypeHTTP).Queue()), storetest.Ready(model.TypeHTTP))
	for _, write := range start.Tasks {
		write.After.Type = model.TypeHTTP
	}
	if _, err := db.Commit(t.Context(), &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{start}}); err != nil {
		t.Fatal(err)
	}
	queues, err := Reader{Engine: engine.New(engine.Options{Store: db}), Store: db}.Queues(t.Context(), 0)
	if err != nil || !slices.EqualFunc(queues, []int{2}, func(q model.QueueStats, ready int) bool { return q.TaskType == model.TypeHTTP && q.Ready == ready }) {
		t.Errorf("got %+v, %v", queues, err)
	}
}
