// Package vector is the call of the tasks that make embeddings, and that write or search an index of them.
//
// An index is in a Store: the namespace's built-in one, which feature/vectors keeps, or pgvector behind a named connection.
// A write replaces by id, so making it twice does no harm.
package vector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/task/database"
	"github.com/attacca-engine/attacca/model"
)

// builtIn is the vectorDB of the built-in store.
const builtIn = "builtin"

// Call implements task.Call, for one namespace.
type Call struct {
	Providers   *ai.Providers
	Connections *database.Connections
	// BuiltIn is a function because that store needs the engine, which needs its calls first.
	BuiltIn func() Store
}

// attempt is one request under way.
type attempt struct {
	*Call
	task.Request
	in     input
	tokens model.TokenUsage
	found  results
}

// terminal marks an error that no retry can mend.
type terminal struct{ error }

func refuse(format string, args ...any) error { return terminal{fmt.Errorf(format, args...)} }

// Run does any of the types.
func (c *Call) Run(ctx context.Context, request task.Request) task.Result {
	a := &attempt{Call: c, Request: request}
	output, err := a.run(ctx)
	if err != nil {
		_, isTerminal := errors.AsType[terminal](err)
		inDoubt := errors.Is(err, database.ErrInDoubt)
		return task.Result{Failed: true, Terminal: isTerminal, InDoubt: inDoubt, Reason: err.Error(), Tokens: a.tokens}
	}
	return task.Result{Output: jsonv.Encode(output), Tokens: a.tokens, Masked: a.found.masked}
}

func (a *attempt) run(ctx context.Context) (_ *jsonv.Object, err error) {
	if a.in, err = parseInput(a.Input); err != nil {
		return nil, err
	}
	switch a.Task.Type {
	case model.TypeGenerateEmbeddings:
		numbers, err := a.embed(ctx, a.in.LLMProvider, a.in.Model, "text")
		return jsonv.NewObject("result", numbers), err
	case model.TypeIndexText:
		if isBlank(a.in.DocID) {
			return nil, refuse("the input needs a docId")
		}
		return jsonv.NewObject(), a.write(ctx, a.in.DocID, cmp.Or(a.in.Namespace, a.in.DocID))
	case model.TypeStoreEmbeddings:
		// The id stays the same when the task is retried, or made again after a crash.
		return jsonv.NewObject("result", jsonv.Int(1)), a.write(ctx, cmp.Or(a.in.ID, a.in.DocID, generatedID(a.Task)), a.in.Namespace)
	}
	return a.search(ctx)
}

// store returns the task's store, and checks all that can be checked before a model is paid for.
func (a *attempt) store(place Place) (Store, error) {
	if name := a.in.VectorDB; name != "" && name != builtIn {
		connection, err := a.Connections.Get(a.Grants, name)
		if err != nil {
			return nil, refuse("vectorDB must be %s or a connection to PostgreSQL with pgvector; MongoDB and Pinecone are not supported: %w", builtIn, err)
		}
		return pgvector{connection}, checkSQLNames(place)
	}
	return a.BuiltIn(), place.check()
}

// vector returns the input's embeddings, or has a model make those of one of its texts.
func (a *attempt) vector(ctx context.Context, textKey string) ([]float32, error) {
	if a.Task.Type != model.TypeIndexText && a.Task.Type != model.TypeSearchIndex {
		given, _ := jsonv.Member(a.Input, "embeddings")
		vector, err := parseVector(given)
		if err != nil {
			return nil, refuse("embeddings %w", err)
		}
		return vector, nil
	}
	numbers, err := a.embed(ctx, a.in.EmbeddingModelProvider, a.in.EmbeddingModel, textKey)
	if err != nil {
		return nil, err
	}
	return parseVector(numbers)
}

func (a *attempt) write(ctx context.Context, id, namespace string) (err error) {
	place := Place{Index: a.in.Index, Namespace: namespace, Metric: a.in.DistanceMetric}
	document := Document{ID: id, Text: textOf(a.Input, "text"), Metadata: jsonv.Raw(a.in.Metadata), Masked: maskedIn(a.Input, a.Task.Masked)}
	if err := document.check(); err != nil {
		return err
	}
	store, err := a.store(place)
	if err != nil {
		return err
	}
	if document.Vector, err = a.vector(ctx, "text"); err != nil {
		return err
	}
	return store.Put(ctx, place, document)
}

func (a *attempt) search(ctx context.Context) (*jsonv.Object, error) {
	place := Place{Index: a.in.Index, Namespace: a.in.Namespace, Metric: a.in.DistanceMetric}
	store, err := a.store(place)
	if err != nil {
		return nil, err
	}
	vector, err := a.vector(ctx, "query")
	if err != nil {
		return nil, err
	}
	found := &a.found
	found.list = []any{}
	if err := store.Search(ctx, place, vector, cmp.Or(a.in.MaxResults, 1), found.add); err != nil {
		return nil, err
	}
	output := jsonv.NewObject("result", found.list)
	if len(found.list) == 0 { // a first search may come before the first write, so this is no failure
		output.Set("warning", "nothing is indexed in "+place.String())
	}
	return output, nil
}

// results gathers a search's output.
type results struct {
	list   []any
	bytes  int
	masked []string
}

func (r *results) add(hit Hit) error {
	if r.bytes += len(hit.Text) + len(hit.Metadata); r.bytes > maxResultBytes {
		return refuse("the results are larger than the limit of %d MB: lower maxResults", maxResultBytes>>20)
	}
	r.masked = slices.Compact(slices.Sorted(slices.Values(append(r.masked, hit.Masked...))))
	r.list = append(r.list, jsonv.NewObject(
		"docId", hit.ID, "parentDocId", cmp.Or(hit.ParentID, hit.ID), "text", hit.Text, "score", jsonv.Float(hit.Distance), "metadata", hit.Metadata))
	return nil
}
