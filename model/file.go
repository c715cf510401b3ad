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
