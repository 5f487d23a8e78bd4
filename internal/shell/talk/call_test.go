package talk

import (
	"context"
	"testing"
	"time"

	"clarkcant/bridge/mcpclient"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rawjson"
)

func (r *rig) call(ctx context.Context, arguments string) error {
	client, err := mcpclient.Open(ctx, r.Node.Client, "test")
	if err != nil {
		return err
	}
	defer client.Close()
	return r.Call(ctx, client, "ask_clark", rawjson.ObjectOf([]byte(arguments)))
}

func TestACallOutlivesItsConnection(t *testing.T) {
	withRig(t, "cut", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.JSON = true
		time.AfterFunc(time.Second, r.cut)
		if err := r.call(t.Context(), `{"text":"slow 20s pay","conversationId":"`+r.id+`"}`); err != nil {
			t.Fatal(err)
		}
		once(t, r.out.String(), `"type": "text"`, `"conversationId": "`+r.id, `"resolution": "model"`, `"taskId": null`, `"reply": "Working on it`)
		once(t, r.said(), "slow 20s pay")
	})
}

func TestACallThatStartsAConversationStopsItsReply(t *testing.T) {
	withRig(t, "timeout", sandbox.Options{}, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		fails(t, r.call(ctx, `{"text":"slow 1h"}`), "deadline")
		once(t, r.notes.String(), "stopped the reply")
		once(t, r.out.String(), "Working on it")
	})
}
