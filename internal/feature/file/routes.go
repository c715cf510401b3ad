package file

import (
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

const (
	// streamMemory is what a transfer holds besides what its place does.
	streamMemory = 128 << 10
	anyBytes     = "application/octet-stream"
)

// writer is a worker whose handler calls checkWriter, or that writes nothing of any run.
var writer = route.Access{Role: model.RoleWorker, Traits: route.TaskTypesInBody}

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	const locating = "Get a URL to upload a large payload to, and the path that then stands for it"
	return []route.Route{
		route.Returns("POST /api/files/{workflowId}", writer, "Store the body as a file of a run", s.upload,
			route.TakesBytes, route.Text("fileName"), route.Text("taskId")),
		route.Does("GET /api/files/{workflowId}/{fileId}/content", route.Viewer, "Download a file", s.download, route.ReturnsBytes),
		route.Returns("GET /api/files/{workflowId}", route.Viewer, "Page through a run's own files, oldest first",
			func(r *route.Request) (model.SearchResult[model.File], error) {
				return s.list(r.Ctx, r.RunID(), r.Int("start"), r.Int("size"))
			}, route.Start, route.Size),

		route.TakesAndReturns("POST /api/files", writer, "Begin a file, and get a URL to upload it to", s.create),
		route.Returns("GET /api/files/{workflowId}/{fileId}/upload-url", writer, "Get a new URL to upload a file to", s.uploadURL),
		route.Does("PUT /api/files/content/{workflowId}/{fileId}", route.Sender, "Upload to a signed URL", s.uploadSigned,
			route.TakesBytes, route.NoContent, signedParams),
		route.Returns("POST /api/files/{workflowId}/{fileId}/upload-complete", writer, "Confirm an upload, after which the file never changes", s.complete),
		route.Returns("GET /api/files/{workflowId}/{fileId}", route.Viewer, "Describe a file", s.describe),
		route.Returns("GET /api/files/{workflowId}/{fileId}/download-url", route.Viewer, "Get a URL to download a file from", s.downloadURL),
		route.Does("GET /api/files/content/{workflowId}/{fileId}", route.Sender, "Download from a signed URL", s.downloadSigned, route.ReturnsBytes, signedParams),

		route.Returns("GET /api/tasks/externalstoragelocation", writer, locating, s.locate, locationParams),
		route.Returns("GET /api/tasks/external-storage-location", writer, locating, s.locate, locationParams),
		route.Returns("GET /api/workflow/externalstoragelocation", route.Application, locating, s.locate, locationParams),
		route.Returns("GET /api/workflow/external-storage-location", route.Application, locating, s.locate, locationParams),
	}
}

func (s *Service) draftOf(r *route.Request, request *model.FileRequest) (*row, error) {
	file, err := s.draft(r.Ctx, request)
	if err != nil {
		return nil, err
	}
	r.Status = http.StatusCreated
	return file, s.checkWriter(r, request.WorkflowID, file)
}

// body returns a request's content, and the SHA-256 in its Content-Digest (RFC 9530) if it has one.
func (s *Service) body(r *route.Request, most bound) (from io.Reader, checksum []byte, err error) {
	if err := most.check(r.HTTP().ContentLength); err != nil {
		return nil, nil, err
	}
	if _, digest, given := strings.Cut(r.HTTP().Header.Get("Content-Digest"), "sha-256="); given {
		digest, _, _ = strings.Cut(strings.TrimPrefix(digest, ":"), ":")
		if checksum, err = base64.StdEncoding.DecodeString(digest); err != nil || len(checksum) != sha256.Size {
			return nil, nil, fault.Invalid("the Content-Digest must be sha-256=:BASE64:")
		}
	}
	memory := s.StoreMemory
	if s.Bucket != nil {
		memory = s.BucketMemory
	}
	from, err = r.Stream(streamMemory + memory)
	return from, checksum, err
}

func (s *Service) upload(r *route.Request) (*model.File, error) {
	contentType := r.HTTP().Header.Get("Content-Type")
	if strings.HasPrefix(contentType, "multipart/form-data") {
		return nil, fault.Invalid("the body must be the file itself, and not a form that holds it: use curl's -T, not -F")
	}
	file, err := s.draftOf(r, &model.FileRequest{WorkflowID: r.RunID(), TaskID: r.Text("taskId"), FileName: r.Text("fileName"), ContentType: contentType})
	if err != nil {
		return nil, err
	}
	from, checksum, err := s.body(r, s.fileBound())
	if err != nil {
		return nil, err
	}
	return s.put(r.Ctx, file, from, checksum)
}

func (s *Service) create(r *route.Request, request *model.FileRequest) (*model.NewFile, error) {
	file, err := s.draftOf(r, request)
	if err != nil {
		return nil, err
	}
	created := &model.NewFile{
		Handle: file.handle(), FileName: file.Name, ContentType: file.Type, StorageType: storageType, UploadStatus: model.FileUploading, CreatedAt: file.Entry.Time,
	}
	created.UploadURL, created.UploadURLExpiresAt = s.sign(r, file, writing)
	return created, s.host.CommitEntries(file.write())
}

// editUpload changes a file of the request's run whose upload is not complete.
func (s *Service) editUpload(r *route.Request, change func(*row) error) error {
	return s.edit(r.Ctx, r.Text("fileId"), func(file *row) error {
		if err := s.checkWriter(r, r.RunID(), file); err != nil {
			return err
		}
		if err := file.checkUploading(); err != nil {
			return err
		}
		return change(file)
	})
}

func (s *Service) uploadURL(r *route.Request) (reply model.FileUploadURL, err error) {
	err = s.editUpload(r, func(file *row) error {
		reply.Handle = file.handle()
		reply.UploadURL, reply.ExpiresAt = s.sign(r, file, writing)
		return nil
	})
	return reply, err
}

func (s *Service) uploadSigned(r *route.Request) error {
	file, err := s.signed(r, writing)
	if err == nil {
		err = file.checkUploading()
	}
	if err != nil {
		return err
	}
	most := s.fileBound()
	if file.Payload != "" {
		most = bound{s.host.Limits.Body, "--max-body"}
	}
	from, checksum, err := s.body(r, most)
	if err != nil {
		return err
	}
	return s.receive(r.Ctx, from, most, checksum, func(got *upload) error {
		return s.edit(r.Ctx, file.Entry.ID, func(file *row) error {
			if err := file.checkUploading(); err != nil {
				return err
			}
			if err := got.checkLease(r.Ctx); err != nil { // or the edit would begin again for ever
				return err
			}
			if file.Payload != "" { // nobody confirms one
				file.Confirmed, file.Expires = true, s.after(payloadAge)
			}
			old := file.Content
			kept := file.attach(got)
			return s.replace(r.Ctx, old, kept, file.write())
		})
	})
}

func (s *Service) complete(r *route.Request) (reply model.FileUploadComplete, err error) {
	err = s.editUpload(r, func(file *row) error {
		if file.Content == nil {
			return fault.Invalid("nothing has been uploaded to file %s", file.Entry.ID)
		}
		file.confirm(s.host.Now())
		reply = model.FileUploadComplete{Handle: file.handle(), UploadStatus: model.FileUploaded, ContentHash: file.Content.SHA256}
		return s.host.CommitEntries(file.write())
	})
	return reply, err
}

func (s *Service) named(r *route.Request) (*row, error) {
	return s.readable(r.Ctx, r.RunID(), r.Text("fileId"))
}

func (s *Service) describe(r *route.Request) (*model.File, error) {
	file, err := s.named(r)
	if err != nil {
		return nil, err
	}
	return file.view(), nil
}

func (s *Service) download(r *route.Request) error {
	file, err := s.named(r)
	if err != nil {
		return err
	}
	return s.serve(r, file)
}

func (s *Service) downloadURL(r *route.Request) (reply model.FileDownloadURL, err error) {
	file, err := s.named(r)
	if err != nil {
		return reply, err
	}
	reply.Handle = file.handle()
	reply.DownloadURL, reply.ExpiresAt = s.sign(r, file, reading)
	return reply, file.checkUploaded()
}

func (s *Service) downloadSigned(r *route.Request) error {
	file, err := s.signed(r, reading)
	if err != nil {
		return err
	}
	return s.serve(r, file)
}
