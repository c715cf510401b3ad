package model

// Webhook is an address at which another system delivers messages. Each delivery is the event "webhook:" and its Name.
type Webhook struct {
	// ID is the end of its address. The server makes one unless it is given. Neither it nor Name can change.
	ID   string `json:"id,omitzero"`
	Name string `json:"name"`
	// URL is its address. The server sets it in replies, and ignores it in requests.
	URL      string   `json:"url,omitzero"`
	Verifier Verifier `json:"verifier"`
	// Headers must all come with a delivery. Their values are hidden as SecretValue is.
	Headers map[string]string `json:"headers,omitzero"`
	// HeaderKey names the header that has the signature, under VerifierHMAC.
	HeaderKey string `json:"headerKey,omitzero"`
	// SecretValue is the signing key, or ${workflow.secrets.NAME}. A read shows a key as "***", and a save of that or of nothing keeps it.
	SecretValue string `json:"secretValue,omitzero"`
	// SecretKey and SourcePlatform are only labels.
	SecretKey      string `json:"secretKey,omitzero"`
	SourcePlatform string `json:"sourcePlatform,omitzero"`
	// IDHeader or IDPath, a JSONPath in the payload, gives a delivery its id, so that a repeat has no second effect.
	IDHeader string `json:"idHeader,omitzero"`
	IDPath   string `json:"idPath,omitzero"`
	// WorkflowsToStart has the version of each workflow that a delivery starts, or 0 for the latest.
	WorkflowsToStart map[string]int `json:"workflowsToStart,omitempty"`
	// Receivers are the workflows whose WAIT_FOR_WEBHOOK tasks a delivery reaches, whatever the version.
	Receivers map[string]int `json:"receiverWorkflowNamesToVersions,omitempty"`
	// Expression is refused: an event handler's condition does its work.
	Expression string `json:"expression,omitzero"`
}

// Event returns the name of the event that its deliveries are.
func (w *Webhook) Event() string { return "webhook:" + w.Name }

// Verifier says how a delivery proves who sent it.
type Verifier string

// The verifiers. All but the first check a signature of the body.
const (
	VerifierHeaders  Verifier = "HEADER_BASED"
	VerifierHMAC     Verifier = "HMAC_BASED"
	VerifierStripe   Verifier = "STRIPE"
	VerifierSlack    Verifier = "SLACK_BASED"
	VerifierStandard Verifier = "STANDARD_WEBHOOKS"
)

// Values lists every verifier.
func (Verifier) Values() []Verifier {
	return []Verifier{VerifierHeaders, VerifierHMAC, VerifierStripe, VerifierSlack, VerifierStandard}
}
