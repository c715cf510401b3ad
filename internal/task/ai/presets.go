package ai

// Protocol is the wire format of a provider's chat.
type Protocol string

// The protocols.
const (
	Responses       Protocol = "responses"
	ChatCompletions Protocol = "chat-completions"
	Messages        Protocol = "messages"
	Gemini          Protocol = "gemini"
)

// provider is what is known of one before its address and key are looked up.
type provider struct {
	// name is in lower case. preset is the name of the preset that it is or follows, if any.
	name, preset string
	protocol     Protocol
	// keyName and addressNames are those of its secrets and of the server's variables.
	keyName      string
	addressNames []string
	// address stands in if none is configured. The provider then needs a key, unless it is local.
	address string
	local   bool
	// prefix follows an address whose path names no version.
	prefix string
	// keyHeader carries the key, unless that is a bearer token.
	keyHeader string
	// declared is true if address and key are the operator's settings.
	declared bool
	key      string
}

// protocols are what a declared provider starts from, unless it names a preset.
var protocols = []provider{
	{name: string(Responses), protocol: Responses, prefix: "/v1"},
	{name: string(ChatCompletions), protocol: ChatCompletions, prefix: "/v1"},
	{name: string(Messages), protocol: Messages, prefix: "/v1", keyHeader: "X-Api-Key"},
}

const ollama = "ollama"

var presets = []provider{
	{name: "openai", protocol: Responses, keyName: "OPENAI_API_KEY", addressNames: []string{"OPENAI_BASE_URL"}, address: "https://api.openai.com", prefix: "/v1"},
	{name: "azure_openai", protocol: Responses, keyName: "AZURE_OPENAI_API_KEY", addressNames: []string{"AZURE_OPENAI_ENDPOINT"}, prefix: "/openai/v1", keyHeader: "Api-Key"},
	{name: "huggingface", protocol: Responses, keyName: "HUGGINGFACE_API_KEY", addressNames: []string{"HUGGINGFACE_BASE_URL"}, address: "https://router.huggingface.co", prefix: "/v1"},
	{name: "anthropic", protocol: Messages, keyName: "ANTHROPIC_API_KEY", addressNames: []string{"ANTHROPIC_BASE_URL"}, address: "https://api.anthropic.com", prefix: "/v1", keyHeader: "X-Api-Key"},
	{name: "google_gemini", protocol: Gemini, keyName: "GEMINI_API_KEY", addressNames: []string{"GEMINI_BASE_URL"}, address: "https://generativelanguage.googleapis.com", prefix: "/v1beta", keyHeader: "X-Goog-Api-Key"},
	{name: "grok", protocol: ChatCompletions, keyName: "XAI_API_KEY", addressNames: []string{"GROK_BASE_URL"}, address: "https://api.x.ai", prefix: "/v1"},
	{name: "perplexity", protocol: ChatCompletions, keyName: "PERPLEXITY_API_KEY", addressNames: []string{"PERPLEXITY_BASE_URL"}, address: "https://api.perplexity.ai"},
	{name: "mistral", protocol: ChatCompletions, keyName: "MISTRAL_API_KEY", addressNames: []string{"MISTRAL_BASE_URL"}, address: "https://api.mistral.ai", prefix: "/v1"},
	{name: "cohere", protocol: ChatCompletions, keyName: "COHERE_API_KEY", addressNames: []string{"COHERE_BASE_URL"}, address: "https://api.cohere.ai", prefix: "/compatibility/v1"},
	{name: "litellm", protocol: ChatCompletions, keyName: "LITELLM_API_KEY", addressNames: []string{"LITELLM_BASE_URL"}, prefix: "/v1"},
	{name: ollama, protocol: ChatCompletions, keyName: "OLLAMA_API_KEY", addressNames: []string{"OLLAMA_BASE_URL", "OLLAMA_HOST"}, address: "http://localhost:11434", local: true, prefix: "/v1"},
}

// aliases are other names of presets.
var aliases = map[string]string{"vertex_ai": "google_gemini", string(Gemini): "google_gemini"}

// unsupported are Conductor's providers that have protocols of their own.
var unsupported = []string{"bedrock", "stabilityai"}
