// Package onnx reads and rewrites the graph of an ONNX model with one input.
package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Model is a graph open for editing.
type Model struct {
	Input string
	// InputShape has -1 for each dimension that may vary.
	InputShape []int64
	// ByteInput is true if the input is bytes and not floats.
	ByteInput bool
	Outputs   []string
	// Nodes are in an order in which they can be run.
	Nodes    []*Node
	Metadata map[string]string

	header    message
	constants map[string]message
}

// Node is one operation.
type Node struct {
	Operator        string
	Inputs, Outputs []string
	attributes      []message
}

// New starts an empty model that uses the operators of an opset version.
func New(opset int64, input string, shape ...int64) *Model {
	const irVersion = 7
	header := message{}.withInts(modelIRVersion, irVersion).with(modelOpset, message{}.withInts(opsetVersion, opset))
	return &Model{Input: input, InputShape: shape, header: header, constants: map[string]message{}}
}

// Parse reads a model. The result shares its weights with data.
func Parse(data []byte) (*Model, error) {
	var graph message
	file := message(data)
	if !file.each(modelGraph, func(_ uint64, bytes message) { graph = bytes }) || len(graph.all(graphInput)) != 1 {
		return nil, errors.New("the file is not a whole ONNX model with one input")
	}
	input := graph.get(graphInput)
	m := &Model{
		Input: string(input.get(valueName)), Metadata: map[string]string{}, constants: map[string]message{},
		header: message{}.withInts(modelIRVersion, file.ints(modelIRVersion)...),
	}
	for _, opset := range file.all(modelOpset) {
		m.header = m.header.with(modelOpset, opset)
	}
	for _, entry := range file.all(modelMetadata) {
		m.Metadata[string(entry.get(entryKey))] = string(entry.get(entryValue))
	}
	m.ByteInput = slices.Equal(input.get(valueType).get(typeTensor).ints(typeElement), []int64{typeUint8})
	for _, dimension := range input.get(valueType).get(typeTensor).get(typeShape).all(shapeDim) {
		m.InputShape = append(m.InputShape, append(dimension.ints(dimValue), -1)[0])
	}
	for _, output := range graph.all(graphOutput) {
		m.Outputs = append(m.Outputs, string(output.get(valueName)))
	}
	for _, tensor := range graph.all(graphInitializer) {
		m.constants[string(tensor.get(tensorName))] = tensor
	}
	for _, node := range graph.all(graphNode) {
		m.Nodes = append(m.Nodes, &Node{
			Operator: string(node.get(nodeOperator)), Inputs: node.strings(nodeInput),
			Outputs: node.strings(nodeOutput), attributes: node.all(nodeAttribute),
		})
	}
	return m, nil
}

// Bytes encodes what the outputs depend on, and leaves the runtime to work out the shapes.
func (m *Model) Bytes() []byte {
	needed := map[string]bool{}
	element := int64(typeFloat)
	if m.ByteInput {
		element = typeUint8
	}
	graph := message{}.withStrings(graphName, "docmesh").with(graphInput, value(m.Input, element, m.InputShape))
	for _, output := range m.Outputs {
		needed[output] = true
		graph = graph.with(graphOutput, value(output, typeFloat, nil))
	}
	var nodes, constants []message
	size := 0
	for _, node := range slices.Backward(m.Nodes) {
		if !slices.ContainsFunc(node.Outputs, func(name string) bool { return needed[name] }) {
			continue
		}
		for _, name := range node.Inputs {
			if constant, ok := m.constants[name]; ok && !needed[name] {
				constants, size = append(constants, constant), size+len(constant)
			}
			needed[name] = true
		}
		nodes = append(nodes, node.encode())
	}
	for _, node := range slices.Backward(nodes) {
		graph = graph.with(graphNode, node)
	}
	graph = slices.Grow(graph, size+2*binary.MaxVarintLen32*len(constants))
	for _, constant := range constants {
		graph = graph.with(graphInitializer, constant)
	}
	return slices.Clone(m.header).with(modelGraph, graph)
}

func value(name string, element int64, shape []int64) message {
	tensor := message{}.withInts(typeElement, element)
	if shape != nil {
		var dimensions message
		for i, size := range shape {
			dimension := message{}.withInts(dimValue, size)
			if size < 0 {
				dimension = message{}.withStrings(dimParam, fmt.Sprint("d", i))
			}
			dimensions = dimensions.with(shapeDim, dimension)
		}
		tensor = tensor.with(typeShape, dimensions)
	}
	return message{}.withStrings(valueName, name).with(valueType, message{}.with(typeTensor, tensor))
}

// Add appends a node with one output, and returns it.
func (m *Model) Add(operator, output string, inputs ...string) *Node {
	node := &Node{Operator: operator, Inputs: inputs, Outputs: []string{output}}
	m.Nodes = append(m.Nodes, node)
	return node
}

// Floats returns a constant of the graph, or nil if there is no such float constant.
func (m *Model) Floats(name string) (values []float32, shape []int64) {
	tensor := m.constants[name]
	if !slices.Equal(tensor.ints(tensorType), []int64{typeFloat}) {
		return nil, nil
	}
	raw := tensor.get(tensorRaw)
	if raw == nil {
		raw = tensor.get(tensorFloats)
	}
	values = make([]float32, len(raw)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
	}
	return values, m.Shape(name)
}

// Shape is the shape of a constant, or nil if there is none of that name.
func (m *Model) Shape(name string) []int64 { return m.constants[name].ints(tensorDims) }

// SetConstant adds or replaces a constant, and returns its name.
func SetConstant[T float32 | uint8 | int8 | int64](m *Model, name string, values []T, shape ...int64) string {
	var kind int64
	switch any(values).(type) {
	case []float32:
		kind = typeFloat
	case []uint8:
		kind = typeUint8
	case []int8:
		kind = typeInt8
	case []int64:
		kind = typeInt64
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // Every T has a fixed size.
	m.constants[name] = message{}.withInts(tensorDims, shape...).withInts(tensorType, kind).
		withStrings(tensorName, name).with(tensorRaw, raw)
	return name
}

func (n *Node) encode() message {
	node := message{}.withStrings(nodeInput, n.Inputs...).withStrings(nodeOutput, n.Outputs...).withStrings(nodeOperator, n.Operator)
	for _, attribute := range n.attributes {
		node = node.with(nodeAttribute, attribute)
	}
	return node
}

// Ints returns an attribute that is a list of integers.
func (n *Node) Ints(name string) []int64 {
	for _, attribute := range n.attributes {
		if string(attribute.get(attributeName)) == name {
			return attribute.ints(attributeInts)
		}
	}
	return nil
}

// SetInts sets an attribute that is a list of integers.
func (n *Node) SetInts(name string, values ...int64) *Node {
	return n.set(name, message{}.withInts(attributeInts, values...).withInts(attributeType, kindInts))
}

// SetInt sets an attribute that is one integer.
func (n *Node) SetInt(name string, value int64) *Node {
	return n.set(name, message{}.withInts(attributeInt, value).withInts(attributeType, kindInt))
}

func (n *Node) set(name string, value message) *Node {
	n.attributes = slices.DeleteFunc(n.attributes, func(old message) bool { return string(old.get(attributeName)) == name })
	n.attributes = append(n.attributes, value.withStrings(attributeName, name))
	return n
}
