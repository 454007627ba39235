package onnx

import (
	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers, from onnx.proto.
const (
	modelIRVersion, modelGraph, modelOpset, modelMetadata = 1, 7, 8, 14
	opsetVersion                                          = 2
	entryKey, entryValue                                  = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeOperator, nodeAttribute              = 1, 2, 4, 5
	attributeName, attributeInt, attributeInts, attributeType       = 1, 3, 8, 20
	tensorDims, tensorType, tensorFloats, tensorName, tensorRaw     = 1, 2, 4, 8, 9

	valueName, valueType, typeTensor, typeElement, typeShape = 1, 2, 1, 1, 2
	shapeDim, dimValue, dimParam                             = 1, 1, 2
)

// Values of TensorProto.DataType and AttributeProto.AttributeType.
const (
	typeFloat, typeUint8, typeInt8, typeInt64 = 1, 2, 3, 7
	kindInt, kindInts                         = 2, 7
)

// message is an encoded protobuf message.
type message []byte

// each visits the values of a field: a number, or the bytes of a string, a message or a packed list.
// It stops and reports false where the encoding is broken.
func (m message) each(field protowire.Number, visit func(number uint64, bytes message)) bool {
	for len(m) > 0 {
		number, kind, length := protowire.ConsumeField(m)
		if length < 0 {
			return false
		}
		if number == field {
			_, _, tag := protowire.ConsumeTag(m)
			if kind == protowire.BytesType {
				bytes, _ := protowire.ConsumeBytes(m[tag:])
				visit(0, bytes)
			} else {
				value, _ := protowire.ConsumeVarint(m[tag:])
				visit(value, nil)
			}
		}
		m = m[length:]
	}
	return true
}

func (m message) all(field protowire.Number) (values []message) {
	m.each(field, func(_ uint64, bytes message) { values = append(values, bytes) })
	return values
}

func (m message) get(field protowire.Number) (value message) {
	m.each(field, func(_ uint64, bytes message) { value = bytes })
	return value
}

func (m message) strings(field protowire.Number) (values []string) {
	m.each(field, func(_ uint64, bytes message) { values = append(values, string(bytes)) })
	return values
}

func (m message) ints(field protowire.Number) (values []int64) {
	m.each(field, func(number uint64, _ message) { values = append(values, int64(number)) })
	return values
}

func (m message) with(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) withStrings(field protowire.Number, values ...string) message {
	for _, value := range values {
		m = m.with(field, []byte(value))
	}
	return m
}

func (m message) withInts(field protowire.Number, values ...int64) message {
	for _, value := range values {
		m = protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
	}
	return m
}
