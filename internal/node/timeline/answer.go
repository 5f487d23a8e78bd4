package timeline

// Answer is the body that the node's answer route takes. One field is set.
type Answer struct {
	Text      string   `json:"text,omitzero"`
	Confirmed *bool    `json:"confirmed,omitzero"`
	OptionIDs []string `json:"optionIds,omitzero"`
}
