package sandbox

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

const (
	// waitingLife is how long a question or an approval stays open.
	waitingLife = 15 * time.Minute
	maxAnswer   = 2000
)

type question struct {
	card         block
	conversation *conversation
	asked        time.Time
	// stamp is the time of the message that holds the card, by which the inbox goes.
	stamp string
	// decision is empty while the question is open.
	decision string
}

// askLocked opens a question and returns its card.
func (n *Node) askLocked(c *conversation, questionType, prompt string, asked time.Time, stamp string) block {
	card := block{
		Type: timeline.QuestionCard, QuestionID: n.newIDLocked("question"), QuestionType: questionType,
		Status: "waiting", ExpiresAt: instant(asked.Add(waitingLife)),
	}
	switch questionType {
	case timeline.TextQuestion:
		card.Prompt = cmp.Or(prompt, "What should it be called?")
	case timeline.Confirm:
		card.Prompt = cmp.Or(prompt, "Shall I go ahead?")
	default:
		card.Prompt = cmp.Or(prompt, "Which colour?")
		card.Options = []option{{ID: "red", Label: "Red"}, {ID: "green", Label: "Green"}, {ID: "blue", Label: "Sky blue"}}
	}
	n.questions = append(n.questions, &question{card: card, conversation: c, asked: asked, stamp: stamp})
	return card
}

// expireQuestionsLocked closes the questions that nobody answered in time, and
// leaves a notice for each.
func (n *Node) expireQuestionsLocked() {
	for _, q := range n.questions {
		if q.decision == "" && n.now().Sub(q.asked) >= waitingLife {
			n.closeLocked(q, "expired")
			n.notifyLocked(q.conversation, notice{
				SourceKind: "system", Category: "message", Severity: "info",
				Title: "A question expired", offers: []string{"ask-again"}, question: q,
			})
		}
	}
}

func (n *Node) questionLocked(c *conversation, id string) *question {
	n.expireQuestionsLocked()
	for _, q := range n.questions {
		if q.conversation == c && q.card.QuestionID == id {
			return q
		}
	}
	return nil
}

// closeLocked stores the record that closes a question; its card is never edited.
func (n *Node) closeLocked(q *question, decision string) storedMessage {
	q.decision = decision
	return n.storeHostLocked(q.conversation, block{
		Type: timeline.ToolActivity, ToolCallID: q.card.QuestionID, Name: "ask_user_question", Label: "Question " + decision,
		Status: "done", Args: toolArgs{QuestionID: q.card.QuestionID, Decision: decision},
	})
}

type questionClosed struct {
	OK         bool   `json:"ok"`
	Note       string `json:"note,omitempty"`
	QuestionID string `json:"questionId,omitempty"`
	Timeline   *page  `json:"timeline"`
}

// answerQuestion returns once the follow-up turn has ended.
func (n *Node) answerQuestion(ctx context.Context, c *conversation, id string, body fields, origin string) (*questionClosed, error) {
	followUp, err := n.acceptAnswer(c, id, body, origin)
	if err != nil {
		return nil, err
	}
	if _, err := followUp.wait(ctx); err != nil {
		return nil, err
	}
	return &questionClosed{OK: true, Note: followUp.message.text, Timeline: n.latestPage(c)}, nil
}

func (n *Node) acceptAnswer(c *conversation, id string, body fields, origin string) (*turn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	q := n.questionLocked(c, id)
	switch {
	case n.closed:
		return nil, errGone
	case q == nil:
		return nil, noQuestion()
	case q.decision != "":
		return nil, refuse(http.StatusConflict, "QUESTION_CLOSED", "the question was answered or cancelled, or has expired")
	}
	answer, needs := readAnswer(q.card, body)
	if needs != "" {
		return nil, refuse(http.StatusConflict, "INVALID_ANSWER", "this question needs "+needs)
	}
	record := n.closeLocked(q, "answered")
	// The answer scripts the follow-up, or else the prompt does.
	s := cmp.Or(readScript(answer), readScript(q.card.Prompt))
	return n.startTurnLocked(c, incoming{text: "My answer: " + answer, origin: origin, isAnswer: true, stamp: record.CreatedAt}, s), nil
}

// readAnswer puts an answer into words, or says what the question needs instead.
func readAnswer(card block, body fields) (answer, needs string) {
	switch card.QuestionType {
	case timeline.TextQuestion:
		text := tools.Trim(body.text("text"))
		if text == "" || tools.Length(text) > maxAnswer {
			return "", "text of 1 to 2000 characters"
		}
		return text, ""
	case timeline.Confirm:
		switch confirmed, given := field[bool](body, "confirmed"); {
		case !given:
			return "", "confirmed: true or false"
		case confirmed:
			return "yes", ""
		}
		return "no", ""
	}
	ids, _ := field[[]string](body, "optionIds")
	if card.QuestionType == timeline.SingleChoice && len(ids) != 1 {
		return "", "optionIds with exactly one id"
	}
	if len(ids) == 0 {
		return "", "optionIds with at least one id"
	}
	var labels []string
	for _, id := range ids {
		i := slices.IndexFunc(card.Options, func(o option) bool { return o.ID == id })
		if i < 0 {
			return "", "optionIds from those offered"
		}
		labels = append(labels, card.Options[i].Label)
	}
	return strings.Join(labels, ", "), ""
}

// askAgainLocked repeats an expired question, once, and returns the new one's id.
func (n *Node) askAgainLocked(q *question) (string, error) {
	switch {
	case q == nil:
		return "", noQuestion()
	case q.decision != "expired":
		return "", refuse(http.StatusConflict, "QUESTION_CLOSED", "only an expired question can be asked again, and only once")
	}
	n.closeLocked(q, "asked-again")
	card := n.askLocked(q.conversation, q.card.QuestionType, q.card.Prompt, n.now(), instant(n.now()))
	n.storeHostLocked(q.conversation, card)
	return card.QuestionID, nil
}

func (n *Node) askAgain(c *conversation, id string) (*questionClosed, error) {
	n.mu.Lock()
	newID, err := n.askAgainLocked(n.questionLocked(c, id))
	n.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return &questionClosed{OK: true, QuestionID: newID, Timeline: n.latestPage(c)}, nil
}

func noQuestion() error {
	return refuse(http.StatusNotFound, "QUESTION_NOT_FOUND", "no such question in this conversation")
}

func (n *Node) cancelQuestion(c *conversation, id string) (*questionClosed, error) {
	n.mu.Lock()
	q := n.questionLocked(c, id)
	open := q != nil && q.decision == ""
	if open {
		n.closeLocked(q, "cancelled")
	}
	n.mu.Unlock()
	if !open {
		return nil, notFound("open question")
	}
	return &questionClosed{OK: true, Timeline: n.latestPage(c)}, nil
}
