package model

import "strings"

// FileHandlePrefix begins a handle: the text by which a workflow passes a file from step to step.
const FileHandlePrefix = "conductor://file/"

// FileID returns the id in a handle. It reports false for any other text.
func FileID(handle string) (id string, ok bool) {
	id, ok = strings.CutPrefix(handle, FileHandlePrefix)
	return id, ok && id != ""
}

// UploadStatus says whether a file can be read yet.
type UploadStatus string

// A file is FileUploading until its upload is confirmed, and never changes afterwards.
const (
	FileUploading UploadStatus = "UPLOADING"
	FileUploaded  UploadStatus = "UPLOADED"
)

// Values lists every status.
func (UploadStatus) Values() []UploadStatus { return []UploadStatus{FileUploading, FileUploaded} }

// FileRequest asks for a new file, which belongs to a run.
type FileRequest struct {
	WorkflowID  string `json:"workflowId"`
	FileName    string `json:"fileName,omitzero"`
	ContentType string `json:"contentType,omitzero"`
	TaskID      string `json:"taskId,omitzero"`
}

// File describes a run's file.
type File struct {
	Handle      string `json:"fileHandleId"`
	FileName    string `json:"fileName,omitzero"`
	ContentType string `json:"contentType,omitzero"`
	FileSize    int64  `json:"fileSize"`
	// ContentHash is the SHA-256 of the content, in hex.
	ContentHash string `json:"contentHash,omitzero"`
	// StorageType is always CONDUCTOR: wherever the bytes are kept, they pass through the server.
	StorageType  string       `json:"storageType"`
	UploadStatus UploadStatus `json:"uploadStatus"`
	WorkflowID   string       `json:"workflowId"`
	TaskID       string       `json:"taskId,omitzero"`
	CreatedAt    int64        `json:"createdAt"`
	UpdatedAt    int64        `json:"updatedAt"`
}

// NewFile answers a FileRequest. A URL needs no key, and is good for a request that begins before it expires.
type NewFile struct {
	Handle             string       `json:"fileHandleId"`
	FileName           string       `json:"fileName,omitzero"`
	ContentType        string       `json:"contentType,omitzero"`
	StorageType        string       `json:"storageType"`
	UploadStatus       UploadStatus `json:"uploadStatus"`
	UploadURL          string       `json:"uploadUrl"`
	UploadURLExpiresAt int64        `json:"uploadUrlExpiresAt"`
	CreatedAt          int64        `json:"createdAt"`
}

// FileUploadURL is where to PUT a file's content.
type FileUploadURL struct {
	Handle    string `json:"fileHandleId"`
	UploadURL string `json:"uploadUrl"`
	ExpiresAt int64  `json:"expiresAt"`
}

// FileUploadComplete confirms an upload.
type FileUploadComplete struct {
	Handle       string       `json:"fileHandleId"`
	UploadStatus UploadStatus `json:"uploadStatus"`
	ContentHash  string       `json:"contentHash"`
}

// FileDownloadURL is where to GET a file's content.
type FileDownloadURL struct {
	Handle      string `json:"fileHandleId"`
	DownloadURL string `json:"downloadUrl"`
	ExpiresAt   int64  `json:"expiresAt"`
}

// ExternalStorageLocation is where to PUT a payload, and the Path by which a start or a result then names it.
type ExternalStorageLocation struct {
	URI  string `json:"uri"`
	Path string `json:"path"`
}
