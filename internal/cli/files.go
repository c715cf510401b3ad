package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/disk"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type filesCommands struct {
	List listFilesCommand `cmd:"" default:"withargs" help:"List a run's files."`
	Put  putFileCommand   `cmd:"" help:"Give a run a file, and print its handle."`
	Get  getFileCommand   `cmd:"" help:"Download a file."`
}

type listFilesCommand struct {
	ID string `arg:"" help:"The run's id."`
	target
}

func (c *listFilesCommand) Run(ctx context.Context, out *terminal.Output) error {
	files := []model.File{}
	for page := (client.Page{Size: 100}); page.Start == len(files); page.Start += page.Size {
		found, err := c.Server.Files(ctx, c.ID, page)
		if err != nil {
			return err
		}
		files = append(files, found.Results...)
	}
	if c.JSON {
		out.JSON(files)
		return nil
	}
	rows := [][]string{{"HANDLE", "NAME", "BYTES", "TYPE", "STATUS", "CREATED"}}
	for _, file := range files {
		rows = append(rows, []string{
			file.Handle, file.FileName, strconv.FormatInt(file.FileSize, 10), file.ContentType, string(file.UploadStatus), terminal.Time(file.CreatedAt),
		})
	}
	out.Table(rows)
	return nil
}

type putFileCommand struct {
	ID   string `arg:"" help:"The run's id."`
	From string `arg:"" name:"file" predictor:"file" help:"The file to read; - is standard input."`
	Name string `help:"Its name on the server. By default its own."`
	Type string `placeholder:"MEDIA-TYPE" help:"Its content type. By default that of its name."`
	target
}

func (c *putFileCommand) Run(ctx context.Context, content io.Reader, out *terminal.Output) error {
	if c.From != "-" {
		file, err := os.Open(c.From)
		if err != nil {
			return err
		}
		defer file.Close()
		content, c.Name = file, cmp.Or(c.Name, filepath.Base(c.From))
	}
	request := model.FileRequest{WorkflowID: c.ID, FileName: c.Name, ContentType: cmp.Or(c.Type, mime.TypeByExtension(filepath.Ext(c.Name)))}
	stored, err := c.Server.WriteFile(ctx, request, content)
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(stored)
	default:
		out.Line("%s", stored.Handle)
	}
	if _, err := c.Server.Send(ctx, connect.Request{Method: http.MethodGet, Path: []string{"workflow", c.ID, "status"}}); errors.Is(err, client.ErrNotFound) {
		out.Note("No run has the id %s, so the file is kept only for a day.", c.ID)
	}
	return nil
}

type getFileCommand struct {
	ID     string `arg:"" help:"The id of its run, or of an ancestor or descendant."`
	Handle string `arg:"" help:"The file's handle."`
	To     string `arg:"" name:"file" predictor:"file" help:"The new file to write; - is standard output."`
	target
}

func (c *getFileCommand) Run(ctx context.Context, out *terminal.Output) error {
	content, err := c.Server.OpenFile(ctx, c.ID, c.Handle)
	if err != nil {
		return err
	}
	defer content.Close()
	if c.To == "-" {
		return out.Bytes(content)
	}
	return disk.WriteNew(c.To, func(draft string) error {
		file, err := os.OpenFile(draft, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	})
}
