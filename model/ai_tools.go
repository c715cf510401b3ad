package model

// The task types that use a model's surroundings: MCP servers, embeddings and their indexes, and generated media.
const (
	TypeListMCPTools       = "LIST_MCP_TOOLS"
	TypeCallMCPTool        = "CALL_MCP_TOOL"
	TypeGenerateEmbeddings = "LLM_GENERATE_EMBEDDINGS"
	TypeIndexText          = "LLM_INDEX_TEXT"
	TypeStoreEmbeddings    = "LLM_STORE_EMBEDDINGS"
	TypeSearchIndex        = "LLM_SEARCH_INDEX"
	TypeSearchEmbeddings   = "LLM_SEARCH_EMBEDDINGS"
	TypeGetEmbeddings      = "LLM_GET_EMBEDDINGS" // the old name of LLM_SEARCH_EMBEDDINGS
	TypeGenerateImage      = "GENERATE_IMAGE"
	TypeGenerateAudio      = "GENERATE_AUDIO"
)
