package ordered

import "testing"

func TestMembersKeepOrderAndText(t *testing.T) {
	object, err := Parse([]byte(` { "z" : 9007199254740993, "\u0061":1.0, "z":"\ud800<" } `))
	if err != nil {
		t.Fatal(err)
	}
	if got := string(object.Get("z")); got != `"\ud800<"` {
		t.Errorf("the last z is %s", got)
	}
	object.Set("z", Quote(`"`))
	object.Set("new", Array(nil))
	if got, want := string(object.JSON()), `{"z":9007199254740993,"a":1.0,"z":"\"","new":[]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyOneWholeObjectParses(t *testing.T) {
	for _, text := range []string{``, `[]`, `null`, `{"a":1`, `{"a"}`, `{"a":1,}`, `{}{}`, `{} x`} {
		if object, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q gave %v", text, object)
		}
	}
}
