package vectors

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task/vector"
	"github.com/attacca-engine/attacca/model"
)

var benchVectors = flag.Int("vectors", 100_000, "how many vectors BenchmarkSearch stores")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stores open a store. On PostgreSQL each opening is another node's.
var stores = map[string]func(t testing.TB) (a, b *Service){
	"SQLite": func(t testing.TB) (a, b *Service) {
		db, err := sqlite.Open(t.Context(), t.TempDir(), sqlite.Options{})
		must(t, err)
		s := serve(t, db)
		return s, s
	},
	"PostgreSQL": func(t testing.TB) (a, b *Service) {
		url := pgtest.URL(t)
		open := func() *Service {
			db, err := postgres.Open(t.Context(), url, postgres.Options{})
			must(t, err)
			return serve(t, db)
		}
		return open(), open()
	},
}

func serve(t testing.TB, db store.Store) *Service {
	options := engine.Options{Store: db, Catalog: catalog.New(db, catalog.Options{Now: db.Now, Shared: db.Shared()})}
	e := engine.New(options)
	s := New(feature.NewHost(e, options), func(int) {})
	e.Launch()
	t.Cleanup(func() {
		e.Stop(0)
		must(t, db.Close())
	})
	return s
}

func onEachStore(t *testing.T, test func(t *testing.T, a, b *Service)) {
	for name, open := range stores {
		t.Run(name, func(t *testing.T) {
			a, b := open(t)
			test(t, a, b)
		})
	}
}

func randomVector(random *rand.Rand, dimensions int) []float32 {
	numbers := make([]float32, dimensions)
	for i := range numbers {
		numbers[i] = float32(random.NormFloat64())
	}
	return numbers
}

func search(t testing.TB, s *Service, place vector.Place, query []float32, most int) (hits []vector.Hit) {
	t.Helper()
	must(t, s.Search(t.Context(), place, query, most, func(hit vector.Hit) error { hits = append(hits, hit); return nil }))
	return hits
}

func ids(hits []vector.Hit) string {
	var all []string
	for _, hit := range hits {
		all = append(all, hit.ID)
	}
	return strings.Join(all, " ")
}

// The vectors are so long that a search takes several pages.
func TestASearchIsExactAfterConcurrentFirstWrites(t *testing.T) {
	onEachStore(t, func(t *testing.T, a, b *Service) {
		const count, dimensions = 100, 8192
		random, place := rand.New(rand.NewPCG(1, 2)), vector.Place{Index: "docs", Namespace: "a"}
		var want []vector.Hit
		var writers errgroup.Group
		for i := range count {
			d := vector.Document{ID: fmt.Sprint(i), Vector: randomVector(random, dimensions)}
			want = append(want, vector.Hit{Document: d})
			writers.Go(func() error { return []*Service{a, b}[i%2].Put(t.Context(), place, d) })
		}
		must(t, writers.Wait())
		query := randomVector(random, dimensions)
		for _, place.Metric = range []vector.Metric{vector.L2, vector.Cosine, vector.InnerProduct} {
			for i := range want {
				want[i].Distance = place.Metric.Distance(query, want[i].Vector)
			}
			slices.SortFunc(want, func(x, y vector.Hit) int { return cmp.Compare(x.Distance, y.Distance) })
			for _, most := range []int{1, 7, count + 1} {
				if got := ids(search(t, b, place, query, most)); got != ids(want[:min(most, count)]) {
					t.Errorf("the nearest %d by %s are %s", most, place.Metric, got)
				}
			}
		}
	})
}

func TestPlacesReplacementAndDeletion(t *testing.T) {
	onEachStore(t, func(t *testing.T, a, b *Service) {
		ctx, origin := t.Context(), []float32{0, 0}
		put := func(index, namespace, id string, x float32) {
			d := vector.Document{ID: id, Text: "about\x00" + id, Metadata: jsonv.Raw(`{"z":9007199254740993,"a":1}`), Vector: []float32{x, 0}}
			must(t, a.Put(ctx, vector.Place{Index: index, Namespace: namespace}, d))
		}
		wantFound := func(index, namespace, want string) {
			t.Helper()
			if got := ids(search(t, b, vector.Place{Index: index, Namespace: namespace}, origin, 10)); got != want {
				t.Errorf("%s/%s has %q, want %q", index, namespace, got, want)
			}
		}
		put("docs", "en", "one", 9)
		put("docs", "en", "two", 2)
		put("docs", "zh", "one", 3)
		put("docs", "zh", "four", 4)
		put("other", "en", "five", 5)
		put("docs", "en", "one", 1)
		wantFound("docs", "en", "one two")
		wantFound("docs", "", "one two one four")
		wantFound("none", "en", "")
		if hit := search(t, b, vector.Place{Index: "other"}, origin, 1)[0]; hit.Distance != 5 || hit.Text != "about\x00five" || string(hit.Metadata) != `{"z":9007199254740993,"a":1}` {
			t.Errorf("got %+v", hit)
		}
		long := vector.Document{ID: "long", Vector: []float32{1, 2, 3}}
		if err := a.Put(ctx, vector.Place{Index: "docs"}, long); err == nil || !strings.Contains(err.Error(), "holds vectors of 2") {
			t.Errorf("a longer vector: %v", err)
		}

		indexes, err := b.Indexes(ctx)
		must(t, err)
		page, err := b.Documents(ctx, "docs", "en", "", 1, 10)
		must(t, err)
		if len(indexes) != 2 || indexes[0].Documents != 4 || indexes[0].Dimensions != 2 || page.TotalHits != 2 || len(page.Results) != 1 {
			t.Errorf("listed %+v and %+v", indexes, page)
		}
		if deleted, err := b.DeleteDocuments(ctx, "docs", "", "one"); deleted != 2 || err != nil {
			t.Errorf("deleted %d: %v", deleted, err)
		}
		if _, err := b.DeleteDocuments(ctx, "docs", "", ""); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("with no filter: %v", err)
		}
		wantFound("docs", "", "two four")

		must(t, b.DeleteIndex(ctx, "docs"))
		if err := b.DeleteIndex(ctx, "docs"); !errors.Is(err, fault.ErrNotFound) {
			t.Errorf("a second deletion: %v", err)
		}
		must(t, a.Put(ctx, vector.Place{Index: "docs"}, long))
		stored := func(kind state.EntryKind) int64 {
			count, err := a.count(ctx, store.EntryFilter{Kind: kind})
			must(t, err)
			return count
		}
		for stored(droppedKind) > 0 {
			time.Sleep(10 * time.Millisecond)
		}
		if got := ids(search(t, b, vector.Place{Index: "docs"}, long.Vector, 10)); got != "long" || stored(documentKind) != 2 {
			t.Errorf("the new index has %q, and the store %d documents", got, stored(documentKind))
		}
	})
}

func TestADocumentThatGoesDuringASearchLeavesItsPlaceToTheNext(t *testing.T) {
	s, _ := stores["SQLite"](t)
	place := vector.Place{Index: "docs"}
	for i, id := range []string{"a", "b", "c"} {
		must(t, s.Put(t.Context(), place, vector.Document{ID: id, Vector: []float32{float32(i)}}))
	}
	s.searched = func(int) {
		_, err := s.DeleteDocuments(t.Context(), place.Index, "", "a")
		must(t, err)
	}
	if got := ids(search(t, s, place, []float32{0}, 1)); got != "b" {
		t.Errorf("found %q", got)
	}
}

// BenchmarkSearch finds the nearest 10 among vectors of 384 dimensions, each with 200 bytes of text.
func BenchmarkSearch(b *testing.B) {
	const dimensions, perCommit = 384, 1000
	for name, open := range stores {
		b.Run(name, func(b *testing.B) {
			s, _ := open(b)
			random, place := rand.New(rand.NewPCG(1, 2)), vector.Place{Index: "docs", Namespace: "all"}
			query := randomVector(random, dimensions)
			must(b, s.Put(b.Context(), place, vector.Document{ID: "query", Vector: query}))
			index, err := s.existing(b.Context(), place.Index)
			must(b, err)
			var writes []state.EntryWrite
			for i := 1; i < *benchVectors; i++ {
				d := model.VectorDocument{DocID: fmt.Sprint(i), Namespace: place.Namespace, Text: strings.Repeat("text ", 40)}
				ref := index.documentRef(d.Namespace, d.DocID)
				entry := state.Entry{EntryRef: ref, Time: position(s.host.Now(), ref.ID), Body: encodeDocument(randomVector(random, dimensions), storedDocument{VectorDocument: d})}
				if writes = append(writes, state.EntryWrite{Entry: entry, Labels: index.labels(d.Namespace, d.DocID)}); len(writes) == perCommit || i == *benchVectors-1 {
					must(b, s.host.CommitEntries(writes...))
					writes = nil
				}
			}
			for b.Loop() {
				if hits := search(b, s, place, query, 10); len(hits) != 10 || hits[0].ID != "query" {
					b.Fatalf("found %s", ids(hits))
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/search")
		})
	}
}
