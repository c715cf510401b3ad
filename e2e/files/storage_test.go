package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

const (
	chunk = 512 << 10
	part  = 5 << 20
)

// Each story has a place of its own.
var stories = map[string]func(*testing.T, place){
	"sizes": anySizeComesBackWhole, "removal": filesGoWithTheirRunOrNamespace, "abandoned": nothingIsLeftOfFailedUploads, "crash": nothingIsLeftOfACrash,
}

func playAll(t *testing.T, newPlace func(*testing.T) place) {
	var playing sync.WaitGroup
	for name, story := range stories {
		playing.Go(func() { t.Run(name, func(t *testing.T) { story(t, newPlace(t)) }) })
	}
	playing.Wait()
}

func TestInTheDataFolder(t *testing.T) {
	t.Parallel()
	playAll(t, inFolder)
}

func TestInPostgres(t *testing.T) {
	t.Parallel()
	playAll(t, inPostgres)
}

func TestInABucket(t *testing.T) {
	t.Parallel()
	inBucket := startS3(t)
	playAll(t, inBucket)

	before := serve(t, inFolder(t))
	run := before.open()
	old := before.write(run, noise(10))
	before.stop()
	moved := inBucket(t)
	moved.config.Data = before.config.Data
	after := serve(t, moved)
	after.has(run, old, noise(10))
	after.stop()

	moved.config.Files.Bucket = "s3://files/elsewhere"
	moved.config.Files.Endpoint = "http://" + harness.FreeAddress(t)
	_, err := serve(t, moved).sdk.WriteFile(t.Context(), model.FileRequest{WorkflowID: run}, bytes.NewReader(noise(10)))
	after.fails("with the S3 server away", err, client.ErrUnavailable)
}

func anySizeComesBackWhole(t *testing.T, p place) {
	r := serve(t, p)
	run := r.open()
	var handle string
	for _, size := range []int{0, 1, 128 << 10, chunk, chunk + 1, part, part + chunk + 7} {
		handle = r.write(run, noise(size))
		r.has(run, handle, noise(size))
	}
	id, _ := model.FileID(handle)
	whole := noise(part + chunk + 7)
	for _, from := range []int{0, chunk, part - 3} {
		_, got := r.send(http.StatusPartialContent, "GET", r.API()+"/files/"+run+"/"+id+"/content", nil, "Range", fmt.Sprintf("bytes=%d-%d", from, from+chunk))
		if !bytes.Equal(got, whole[from:from+chunk+1]) {
			t.Errorf("the range from %d is wrong", from)
		}
	}
}

func filesGoWithTheirRunOrNamespace(t *testing.T, p place) {
	p.config.Retain = time.Hour
	r := serve(t, p)
	removed, archived, aged, kept := r.open(), r.open(), r.open(), r.open()
	handles := map[string]string{}
	for _, run := range []string{removed, archived, aged, kept} {
		handles[run] = r.write(run, noise(chunk+1))
	}
	unconfirmed, path := r.begin(model.FileRequest{WorkflowID: removed})
	r.send(http.StatusNoContent, "PUT", unconfirmed.UploadURL, noise(5))
	r.awaitLeft(5)

	r.remove(removed)
	r.Must("DELETE", "/workflow/"+archived, nil, nil)
	r.Must("DELETE", "/workflow/"+archived+"/remove?archiveWorkflow=true", nil, nil)
	for _, run := range []string{removed, archived} {
		_, err := r.read(run, handles[run])
		r.fails("reading a removed run's file", err, client.ErrNotFound)
		if list, err := r.sdk.Files(t.Context(), run, client.Page{}); err != nil || list.TotalHits != 0 {
			t.Errorf("a removed run has the files %+v, %v", list, err)
		}
	}
	r.refuses(http.StatusNotFound, "POST", path+"/upload-complete", nil)
	r.refuses(http.StatusNotFound, "POST", "/files", model.FileRequest{WorkflowID: removed})
	r.awaitLeft(2)

	team := r.through(r.CreateNamespace("team"))
	theirs := team.open()
	team.write(theirs, noise(3))
	r.awaitLeft(3)
	team.Must("DELETE", "/workflow/"+theirs, nil, nil)
	r.Must("DELETE", "/namespaces/team?confirm=team", nil, nil)
	r.awaitLeft(2)

	r.Must("DELETE", "/workflow/"+aged, nil, nil)
	r.stop()
	p.config.Retain = time.Millisecond
	r = serve(t, p)
	r.awaitLeft(1)
	r.has(kept, handles[kept], noise(chunk+1))
}

// stall begins an upload, and returns once a part of it is in the storage.
func stall(r rig, sdk *client.Client, run string) (rest *io.PipeWriter, done chan error) {
	before := len(r.left())
	reader, writer := io.Pipe()
	done = make(chan error, 1)
	go func() {
		_, err := sdk.WriteFile(r.t.Context(), model.FileRequest{WorkflowID: run}, io.MultiReader(bytes.NewReader(noise(part+chunk)), reader))
		done <- err
	}()
	r.t.Cleanup(func() { writer.Close() })
	r.awaitLeft(before + 1)
	return writer, done
}

func nothingIsLeftOfFailedUploads(t *testing.T, p place) {
	p.config.Limits.File = part + 2*chunk
	r := serve(t, p)
	run := r.open()
	request := model.FileRequest{WorkflowID: run}

	broken := errors.New("the source has failed")
	_, err := r.sdk.WriteFile(t.Context(), request, io.MultiReader(bytes.NewReader(noise(part+chunk)), iotest.ErrReader(broken)))
	r.fails("an upload that breaks off", err, broken)
	_, err = r.sdk.WriteFile(t.Context(), request, bytes.NewReader(noise(part+2*chunk+1)))
	r.fails("an upload past --max-file", err, client.ErrTooLarge)
	r.send(http.StatusBadRequest, "POST", r.API()+"/files/"+run, noise(9), "Content-Digest", "sha-256=:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=:")
	if list, err := r.sdk.Files(t.Context(), run, client.Page{}); err != nil || list.TotalHits != 0 {
		t.Errorf("the failures have left %+v, %v", list, err)
	}
	r.awaitLeft(0)

	doomed := r.open()
	rest, done := stall(r, r.sdk, doomed)
	r.remove(doomed)
	rest.Close()
	<-done
	r.awaitLeft(0)

	// One that stands still for longer than its lease is dropped, and does not become a file without its start.
	rest, done = stall(r, r.sdk, run)
	harness.Eventually(t, func() error {
		if r.advance(2 * time.Hour); len(r.left()) > 0 { // bytes that were still on their way renew it
			return errors.New("the upload has not been dropped")
		}
		return nil
	})
	rest.Close()
	if <-done == nil {
		t.Error("a dropped upload has succeeded")
	}
	r.awaitLeft(0)

	// One that only pauses renews its lease.
	rest, done = stall(r, r.sdk, run)
	r.advance(30 * time.Minute)
	rest.Close()
	r.ok(<-done)
	unconfirmed, _ := r.begin(request)
	r.send(http.StatusNoContent, "PUT", unconfirmed.UploadURL, noise(5))
	r.send(http.StatusNoContent, "PUT", unconfirmed.UploadURL, noise(6))
	loose := r.write("no-run", noise(7))
	r.has("no-run", loose, noise(7))
	r.awaitLeft(3)
	r.advance(25 * time.Hour)
	r.awaitLeft(1)
	if list, err := r.sdk.Files(t.Context(), run, client.Page{}); err != nil || list.TotalHits != 1 || list.Results[0].FileSize != part+chunk {
		t.Errorf("the run has %+v, %v; want only the confirmed file", list, err)
	}
}

func nothingIsLeftOfACrash(t *testing.T, p place) {
	node := harness.Start(t, p.options())
	r := rig{place: p, t: t}.through(node.Client)
	run := r.open()
	stall(r, r.sdk, run)
	handle := r.write(run, noise(chunk+1))
	node.Kill()

	r = serve(t, p)
	r.advance(2 * time.Hour)
	r.awaitLeft(1)
	r.has(run, handle, noise(chunk+1))
}
