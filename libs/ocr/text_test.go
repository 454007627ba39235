package ocr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docmesh/docmesh/libs/ocr"
)

func TestJoinWords(t *testing.T) {
	for words, want := range map[string]string{
		"net  total":          "net total",
		"合 同 编 号 ： B1024":     "合同编号： B1024",
		"使用 Apache Kafka 处 理": "使用 Apache Kafka 处理",
	} {
		assert.Equal(t, want, ocr.JoinWords(strings.Fields(words)))
	}
}
