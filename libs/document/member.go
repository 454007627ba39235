package document

import (
	"fmt"
	"strings"

	"github.com/docmesh/docmesh/libs/fault"
)

// MemberPath is the path of a member inside parent, which is empty for the file itself.
func MemberPath(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "/" + name
}

// PictureName stands in Members for the inline picture at a Scan's path.
func PictureName(path []int) string {
	if len(path) == 0 {
		return "picture"
	}
	return fmt.Sprintf("picture %d", path[len(path)-1]+1)
}

// NoMemberRead is the failure of a file whose only content is members that failed, one of them with cause.
func NoMemberRead(cause *fault.Error) *fault.Error {
	const prefix = "nothing inside the file could be read: "
	return fault.New(cause.Code, "%s", prefix+strings.TrimPrefix(cause.Message, prefix))
}
