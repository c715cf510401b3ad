package worker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/attacca-engine/attacca/model"
)

const fileBufferBytes = 64 << 10

var errNoTask = errors.New("files need a task that a worker has claimed: test with package attaccatest")

// WriteFile stores what write writes as a file of the task's run, as it is written, and returns the handle to put in an output.
// If write fails or panics there is no file. The name and the content type may be empty.
func WriteFile(ctx context.Context, name, contentType string, write func(io.Writer) error) (handle string, err error) {
	a := attemptIn(ctx)
	if a.session == nil {
		return "", errNoTask
	}
	reader, writer := io.Pipe()
	defer writer.CloseWithError(io.ErrUnexpectedEOF)
	var file *model.File
	stored := make(chan error, 1)
	go func() {
		var err error
		file, err = a.client.WriteFile(ctx, model.FileRequest{
			WorkflowID: a.task.WorkflowInstanceID, TaskID: a.task.TaskID, FileName: name, ContentType: contentType,
		}, reader)
		reader.CloseWithError(err)
		stored <- err
	}()
	// The transport waits for a read that has begun, so only this ends the upload of a function that is busy.
	defer context.AfterFunc(ctx, func() { reader.CloseWithError(context.Cause(ctx)) })()
	buffered := bufio.NewWriterSize(writer, fileBufferBytes)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if errors.Is(err, io.EOF) { // which the pipe would pass on as the file's end
		err = io.ErrUnexpectedEOF
	}
	writer.CloseWithError(err)
	if err := cmp.Or(err, <-stored); err != nil {
		return "", err
	}
	return file.Handle, nil
}

// OpenFile reads a file of the task's run, of an ancestor or descendant, or of an upstream run, as [client.Client.OpenFile] does.
// The caller closes it.
func OpenFile(ctx context.Context, handle string) (io.ReadCloser, error) {
	a := attemptIn(ctx)
	if a.session == nil {
		return nil, errNoTask
	}
	return a.client.OpenFile(ctx, a.task.WorkflowInstanceID, handle)
}
