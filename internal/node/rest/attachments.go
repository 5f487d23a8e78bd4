package rest

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Upload stores a file in a conversation, and returns the id by which a message attaches it.
func (n Node) Upload(ctx context.Context, conversation, name, mime string, data []byte) (string, error) {
	body := uploadBody(conversation, name, mime, data)
	reply, err := decode[struct{ AttachmentRef struct{ AttachmentID string } }](n.post(ctx, "/attachments", body))
	if err != nil {
		return "", explainUpload(err, conversation)
	}
	id := reply.Value.AttachmentRef.AttachmentID
	if id == "" {
		return "", rpc.UnusableAnswer("the node did not give the attachment's id")
	}
	return id, nil
}

// uploadBody encodes the content straight into the body, which can have 35 MB.
func uploadBody(conversation, name, mime string, data []byte) []byte {
	body := fmt.Appendf(nil, `{"conversationId":%s,"filename":%s,"mime":%s,"contentBase64":"`,
		rawjson.Quote(conversation), rawjson.Quote(name), rawjson.Quote(mime))
	const end = `"}`
	body = slices.Grow(body, base64.StdEncoding.EncodedLen(len(data))+len(end))
	body = base64.StdEncoding.AppendEncode(body, data)
	return append(body, end...)
}

func explainUpload(err error, conversation string) error {
	fault := rpc.AsFault(err)
	switch fault.NodeCode {
	case rpc.NotFound:
		return NoConversation(conversation)
	case "ATTACHMENT_QUOTA_EXCEEDED":
		fault.Next = "Its store of attachments is full. Deleting conversations in the ClarkCant app makes room"
	}
	return explainNoRoute(err, "attachments")
}
