package files

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/server"
)

// inWrappedBucket is a bucket for small objects, for a test that makes it misbehave. Each request passes through around.
func inWrappedBucket(t *testing.T, around func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc)) place {
	var objects sync.Map
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		around(w, r, func(w http.ResponseWriter, r *http.Request) {
			switch object, found := objects.Load(r.URL.Path); {
			case r.Method == http.MethodPut:
				body, _ := io.ReadAll(r.Body)
				objects.Store(r.URL.Path, body)
			case r.Method == http.MethodDelete:
				objects.Delete(r.URL.Path)
			case found:
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(object.([]byte)))
			default:
				_, _ = io.WriteString(w, "<ListMultipartUploadsResult/>")
			}
		})
	}))
	t.Cleanup(bucket.Close)
	return place{server.Config{Data: t.TempDir(), Files: server.Files{Bucket: "s3://files", Endpoint: bucket.URL}}, func() (keys []string) {
		for key := range objects.Range {
			keys = append(keys, key.(string))
		}
		return keys
	}}
}

// cutShort closes its connection after some bytes.
type cutShort struct {
	http.ResponseWriter
	left int
}

func (c *cutShort) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		panic(http.ErrAbortHandler)
	}
	return c.ResponseWriter.Write(p)
}

func TestADownloadGoesOnWhenTheBucketHangsUp(t *testing.T) {
	t.Parallel()
	r := serve(t, inWrappedBucket(t, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) { next(&cutShort{w, chunk / 3}, r) }))
	run := r.open()
	r.has(run, r.write(run, noise(chunk)), noise(chunk))
}

func TestARemovalDoesNotFloodTheBucket(t *testing.T) {
	t.Parallel()
	const files = 60
	var underWay atomic.Int32
	r := serve(t, inWrappedBucket(t, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if r.Method == http.MethodDelete {
			if count := underWay.Add(1); count == files/2 {
				t.Errorf("%d deletions are under way at once", count)
			}
			time.Sleep(100 * time.Millisecond)
			underWay.Add(-1)
		}
		next(w, r)
	}))
	run := r.open()
	for range files {
		r.write(run, noise(1))
	}
	r.remove(run)
	r.awaitLeft(0)
}

func TestFilesInABucketFollowTheirRunsBetweenTheStores(t *testing.T) {
	t.Parallel()
	p := inWrappedBucket(t, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) { next(w, r) })
	with := func(other place) place {
		other.config.Files, other.left = p.config.Files, p.left
		return other
	}
	r := serve(t, p)
	check := fill(r, "default", "team")
	r.stop()
	database := with(inPostgres(t))
	r.command(nil, "migrate-store", "--data", p.config.Data, "--db", database.config.DB)
	r = serve(t, database)
	check(r)
	check(r.restored(with(inFolder(t)), "--leave-in-bucket"))
	check(r.restored(inFolder(t), p.bucketFlags()...))
}

func (p place) bucketFlags() []string {
	return []string{"--files-bucket", p.config.Files.Bucket, "--files-endpoint", p.config.Files.Endpoint}
}

func TestABackupHasTheFilesOfABucket(t *testing.T) {
	t.Parallel()
	p := inWrappedBucket(t, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if strings.Contains(r.URL.Path, "/typo/") {
			http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
			return
		}
		next(w, r)
	})
	r := serve(t, p)
	run := r.open()
	handle := r.write(run, noise(chunk+1))
	for want, flags := range map[string][]string{
		"--leave-in-bucket": nil,
		"has none":          {"--files-bucket", "s3://files/typo", "--files-endpoint", p.config.Files.Endpoint},
	} {
		var notes bytes.Buffer
		args := slices.Concat([]string{"backup", filepath.Join(t.TempDir(), "backup")}, r.storeFlags(), flags)
		if code := cli.Main(t.Context(), args, nil, io.Discard, &notes); code == 0 || !strings.Contains(notes.String(), want) {
			t.Errorf("with %q the backup exits with %d: %s", flags, code, &notes)
		}
	}
	// A trial restore with the same settings must not delete what the original needs.
	trial := inFolder(t)
	trial.config.Files = p.config.Files
	copied := r.restored(trial, p.bucketFlags()...)
	copied.has(run, handle, noise(chunk+1))
	copied.awaitLeft(1)
	copied.remove(run)
	copied.awaitLeft(0)
	r.has(run, handle, noise(chunk+1))
}
