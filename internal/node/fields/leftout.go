package fields

// Kind is a sort of object that the node sends.
type Kind int

const (
	// Unknown is any object that we know nothing of. All of it is shown.
	Unknown Kind = iota
	Message
	Block
	// Row is one of a card's options, inputs or rows.
	Row
	Attachment
	Conversation
	Inbox
	Waiting
	Notice
	Subject
	WorkList
	Work
	Search
	Match
)

// ArtifactBytes are the fields of an artifact that could hold its file. They are left out too.
var ArtifactBytes = []string{"content", "contentBase64", "data"}

// leftOut is the one list of what no view shows. Besides these fields, a message's reasoning is
// left out, and so is the card that closes a reply, unless it warns of something.
var leftOut = map[Kind][]string{
	Message: {
		"messageId", "conversationId", "authorNodeId", "authorPrincipalId", "inReplyToMessageId", "taskId", // ids that no tool needs
		"surface", // typed or spoken
	},
	Block: {
		"cardId", "formId", "toolCallId", "instanceId", "digest", "operationDigest", "metrics",
		"owner", "format", "streaming", "cancellable", // how the app draws it
		"createdAt", "updatedAt", "expiresAt", // its message has the time, and the inbox the expiry
		"questionType", "allowOther", // the advice on answering says what the node takes
		"snapshot", // a widget's state, of which its text is shown
	},
	Row:          {"id", "tone"}, // a form is answered in words
	Attachment:   {"attachmentId", "sha256", "blobRef", "kind", "mime", "sizeBytes"},
	Conversation: {"homeNodeId", "createdAt"},
	Inbox:        {"readAt", "suppressions", "skippedVersions"}, // the time of the read, and the person's settings
	Waiting:      {"operationDigest"},
	Subject:      {"kind", "workId", "taskId", "questionId"}, // ids of what has ended
	WorkList:     {"limit"},
	Search:       {"searched", "indexSize", "mode"},
	Match:        {"score"},
}
