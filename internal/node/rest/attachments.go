package rest

import (
	"context"
	"encoding/base64"
	"slices"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Upload stores a file in a conversation, and returns the id by which a message attaches it.
func (n Node) Upload(ctx context.Context, conversation, name, mime string, data []byte) (string, error) {
	fields := rawjson.Object{}.With("conversationId", rawjson.Quote(conversation)).
		With("filename", rawjson.Quote(name)).With("mime", rawjson.Quote(mime)).With("contentBase64", []byte(`""`)).JSON()
	// The content is encoded straight into the body, which can have 35 MB.
	const end = `"}`
	body := slices.Grow(fields[:len(fields)-len(end)], base64.StdEncoding.EncodedLen(len(data))+len(end))
	body = append(base64.StdEncoding.AppendEncode(body, data), end...)

	reply, err := decode[struct{ AttachmentRef struct{ AttachmentID string } }](n.post(ctx, "/attachments", body))
	switch {
	case err == nil && reply.Value.AttachmentRef.AttachmentID == "":
		err = rpc.UnusableAnswer("the node did not give the attachment's id")
	case err == nil:
	case rpc.AsFault(err).NodeCode == rpc.NotFound:
		err = NoConversation(conversation)
	case rpc.AsFault(err).NodeCode == "ATTACHMENT_QUOTA_EXCEEDED":
		rpc.AsFault(err).Next = "Its store of attachments is full. Deleting conversations in the ClarkCant app makes room"
	}
	return reply.Value.AttachmentRef.AttachmentID, explainNoRoute(err, "attachments")
}
