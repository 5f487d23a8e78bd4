package talk

import (
	"context"
	"encoding/base64"
	"fmt"
	"sync/atomic"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
	"clarkcant/transport"
)

const (
	// olderNodeReach is how many of a conversation's first messages an older node searches for attachments.
	olderNodeReach = 40
	// slowUpload is when an upload gets a line in a log, where there is no spinner.
	slowUpload = 2 * time.Second
)

// prepare uploads a message's attachments, to a new conversation if id is "". It returns
// the conversation, even if an upload failed, and what is left to send there.
func (s *Shell) prepare(ctx context.Context, id string, message compose.Message) (_ string, _ conversation.Message, err error) {
	if id == "" {
		id, err = s.turns().Create(ctx, message.Title)
	} else {
		err = s.checkReach(ctx, id, message)
	}
	if err != nil {
		return id, conversation.Message{}, err
	}
	attachments, err := s.upload(ctx, id, message)
	return id, rest.Words(message.Text, attachments), err
}

// checkReach refuses files that Clark would never find, in a conversation that exists.
func (s *Shell) checkReach(ctx context.Context, id string, message compose.Message) error {
	if len(message.Attachments) == 0 {
		return nil
	}
	for page, err := range s.Node.Pages(ctx, id, 1) {
		if err != nil {
			return err
		}
		isOlderNode := page.Cursor == nil
		if isOlderNode && page.End >= olderNodeReach {
			return input.Mistakef("this conversation has %d messages, and this node finds attachments only in the first %d\nSend them in a new conversation, or update the node", page.End, olderNodeReach)
		}
	}
	return nil
}

// upload stores a message's attachments, and returns their ids.
func (s *Shell) upload(ctx context.Context, id string, message compose.Message) (ids []string, _ error) {
	for i, file := range message.Attachments {
		var sent atomic.Int64
		size := int64(base64.StdEncoding.EncodedLen(len(file.Data)))
		progress := func() string {
			percent := min(100*sent.Load()/size, 100)
			return fmt.Sprintf("uploading file %d of %d: %d%% of %s, %s", i+1, len(message.Attachments), percent, compose.Size(len(file.Data)), file.From)
		}
		stop := s.showProgress(progress)
		stored, err := s.Node.Upload(transport.WithTraffic(ctx, sent.Store), id, file.Name, file.Type, file.Data)
		stop()
		if err != nil {
			return nil, fmt.Errorf("cannot attach %s: %w", file.From, err)
		}
		ids = append(ids, stored)
	}
	for _, note := range message.Notes {
		s.notef("%s", note)
	}
	return ids, nil
}

func (s *Shell) showProgress(progress func() string) (stop func()) {
	if s.Notes.Redraws() {
		spinner := &ui.Spinner{On: s.Notes, Label: progress}
		spinner.Start()
		return spinner.Stop
	}
	quit := make(chan struct{})
	go func() {
		for pause := slowUpload; ; pause *= 2 {
			select {
			case <-time.After(pause):
				s.notef("%s", progress())
			case <-quit:
				return
			}
		}
	}()
	return func() { quit <- struct{}{} }
}
