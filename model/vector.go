package model

// VectorIndex is an index of the built-in vector store.
type VectorIndex struct {
	Name           string `json:"name"`
	Dimensions     int    `json:"dimensions"`
	DistanceMetric string `json:"distanceMetric"`
	Documents      int64  `json:"documents"`
	CreateTime     int64  `json:"createTime"`
}

// VectorDocument is a document of such an index, without its vector.
type VectorDocument struct {
	DocID string `json:"docId"`
	// Namespace is the part of the index that the task named, and none of the server's namespaces.
	Namespace  string `json:"namespace"`
	Text       string `json:"text"`
	Metadata   Object `json:"metadata"`
	UpdateTime int64  `json:"updateTime"`
}

// DeletedDocuments counts them.
type DeletedDocuments struct {
	Deleted int `json:"deleted"`
}
