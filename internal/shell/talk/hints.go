package talk

import (
	"cmp"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/ui"
)

// noteNext says what the user can do after a turn of ask or answer.
func (s *Shell) noteNext(r result) {
	questions := r.cards(timeline.QuestionCard)
	s.markShown(r.id, questions)
	for _, question := range questions {
		switch command := s.answerCommand(question); {
		case s.Temporary:
			s.notef(`this practice node ends here; in "clarkcant chat --sandbox" you can answer`)
		case timeline.HasCard(r.Reply, question):
			s.notef("to answer: %s", command)
		default:
			s.notef("Clark's question %q is still open\nTo answer it: %s", ui.OneLine(question.Prompt), command)
		}
	}
	s.notePersonsPart(r.Reply)

	later := s.Suggest("read", r.id, "--last", "2", "--follow")
	switch {
	case r.State != conversation.Deferred:
	case s.Temporary:
		s.notef("this practice node ends here; ask --wait stays for the result")
	case r.Resolution == timeline.Steered:
		s.notef("the message joined the reply that Clark is already writing\nTo read it when it is ready: %s", later)
	default:
		s.notef("Clark goes on with this in the background\nTo read the result when it is ready: %s", later)
	}
}

// notePersonsPart says where to deal with the cards that the shell cannot.
func (s *Shell) notePersonsPart(messages []timeline.Message) {
	for _, message := range messages {
		for _, block := range message.Blocks {
			switch block.Type {
			case timeline.ApprovalCard:
				s.notef("only a person can decide approval %s, in the ClarkCant app", block.ApprovalID)
			case timeline.CredentialCard:
				s.notef("enter the credential in the ClarkCant app, never in a message")
			case timeline.FormCard:
				s.notef("fill in the form in the ClarkCant app, or answer it with an ordinary message")
			}
		}
	}
}

// answerCommand names the question itself, so that it answers no other when it is run late or again.
func (s *Shell) answerCommand(question timeline.Block) string {
	return s.Suggest("answer", question.QuestionID) + " " + cmp.Or(howToAnswer[question.QuestionType].placeholder, "<text>")
}

// howToAnswer has, for each type of question, what stands for the answer in a command, and what chat asks for.
var howToAnswer = map[string]struct{ placeholder, inChat string }{
	timeline.Confirm:      {"<yes or no>", "yes or no"},
	timeline.SingleChoice: {"<option>", "an option's number or label"},
	timeline.MultiChoice:  {"<option>,<option>", "numbers or labels, with commas between"},
}
