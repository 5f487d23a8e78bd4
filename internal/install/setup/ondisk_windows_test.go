package setup

import (
	"testing"

	"golang.org/x/sys/windows"

	"clarkcant/internal/sys/private"
)

func TestFileThatAClientHasLocked(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.write(target.Path, "{}")
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(target.Path), windows.GENERIC_READ, windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, 0, 0)
	u.must(err)
	defer func() { u.must(windows.CloseHandle(handle)) }()

	u.refused(target, "Quit the client", "--token", "one")
	u.want(target.Path, "{}")
}

func TestAccessListStays(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.must(private.Write(target.Path, []byte("{}")))
	accessList := func() string {
		descriptor, err := windows.GetNamedSecurityInfo(target.Path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		u.must(err)
		return descriptor.String()
	}
	before := accessList()
	if u.install(target); accessList() != before {
		t.Errorf("it was %s, and is %s", before, accessList())
	}
}
