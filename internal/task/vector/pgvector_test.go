package vector

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

func onPgvector(t *testing.T) (f *fixture, url string) {
	url = pgtest.VectorURL(t)
	return newFixture(t, embedded, map[string]string{"pg": url}), url
}

func TestPgvectorTakesConcurrentFirstWrites(t *testing.T) {
	f, url := onPgvector(t)
	const count = 120
	place := func(i int) string {
		return fmt.Sprintf(`"vectorDB":"pg","index":"same","namespace":%q`, []string{"My-docs", "select"}[i%2])
	}
	f.wantOutput(model.TypeSearchEmbeddings, place(0)+`,"embeddings":[0,0]`, `{"result":[],"warning":"nothing is indexed in the namespace \"My-docs\" of the index \"same\""}`)
	var writers sync.WaitGroup
	for i := range count {
		writers.Go(func() {
			f.wantOutput(model.TypeStoreEmbeddings, fmt.Sprintf(`%s,"id":"%d","embeddings":[%[2]d,0]`, place(i), i), `{"result":1}`)
		})
	}
	writers.Wait()
	if indexed := pgtest.Strings(t, url, "SELECT tablename::text FROM pg_indexes WHERE indexdef LIKE '%hnsw%' ORDER BY 1"); fmt.Sprint(indexed) != "[my-docs select]" {
		t.Errorf("the tables with an index are %v", indexed)
	}
	// An HNSW index gives 40 rows unless it is asked for more.
	pgtest.Exec(t, url, "ALTER ROLE CURRENT_USER IN DATABASE "+pgtest.Strings(t, url, "SELECT current_database()::text")[0]+" SET enable_seqscan = off")
	fresh := newFixture(t, embedded, map[string]string{"pg": url})
	if got := fresh.run(model.TypeGetEmbeddings, place(1)+`,"embeddings":[0,0],"maxResults":50`); strings.Count(string(got.Output), "docId") != 50 {
		t.Errorf("got %s %s", got.Reason, got.Output)
	}

	const text = `"docId":"0","text":"'); DROP TABLE x; --","metadata":{"z":9007199254740993,"a":1}`
	f.wantOutput(model.TypeIndexText, place(0)+","+text, `{}`)
	f.wantOutput(model.TypeSearchIndex, place(0)+`,"query":"q"`,
		`{"result":[{"docId":"0","parentDocId":"0","text":"'); DROP TABLE x; --","score":0.0,"metadata":{"z":9007199254740993,"a":1}}]}`)
	for _, taskType := range []string{model.TypeStoreEmbeddings, model.TypeSearchEmbeddings} {
		f.wantFailure(taskType, place(0)+`,"embeddings":[1,2,3]`, "holds vectors of 2", false)
	}
	f.wantFailure(model.TypeStoreEmbeddings, `"vectorDB":"pg","index":"other","namespace":"select","id":"1","embeddings":[0,0]`, `holds the index "same"`, true)
	if got := f.run(model.TypeSearchEmbeddings, place(0)+`,"embeddings":[0,0],"distanceMetric":"cosine"`); !strings.Contains(string(got.Output), `"score":1.0`) {
		t.Errorf("a vector with no direction gave %s %s", got.Reason, got.Output)
	}
	long := `"vectorDB":"pg","index":"i","namespace":"long","embeddings":[` + strings.Repeat("0,", 3071) + `1]`
	f.wantOutput(model.TypeStoreEmbeddings, long, `{"result":1}`)
}

func TestPgvectorMeasuresAnExistingTableAsItsIndexDoes(t *testing.T) {
	f, url := onPgvector(t)
	pgtest.Exec(t, url, `CREATE EXTENSION vector;
		CREATE TABLE Docs (id varchar(255) PRIMARY KEY, parent_doc_id varchar(255) NOT NULL, embedding vector(2), doc text NOT NULL, metadata text NOT NULL);
		CREATE INDEX ON Docs USING hnsw (embedding vector_cosine_ops);
		INSERT INTO Docs VALUES ('far', 'book', '[100,0]', 'a', '{}');
		CREATE TABLE people (name text)`)
	const place = `"vectorDB":"pg","index":"i","namespace":"Docs",`
	f.wantOutput(model.TypeStoreEmbeddings, place+`"id":"near","embeddings":[1,1]`, `{"result":1}`)
	f.wantOutput(model.TypeSearchEmbeddings, place+`"embeddings":[1,0]`, `{"result":[{"docId":"far","parentDocId":"book","text":"a","score":0.0,"metadata":{}}]}`)
	f.wantOutput(model.TypeSearchEmbeddings, place+`"embeddings":[1,0],"distanceMetric":"l2"`, `{"result":[{"docId":"near","parentDocId":"near","text":"","score":1.0,"metadata":{}}]}`)
	f.wantFailure(model.TypeStoreEmbeddings, `"vectorDB":"pg","index":"i","namespace":"people","embeddings":[1]`, "no column embedding", false)
}
