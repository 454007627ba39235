package onnx

import "slices"

// Edit visits the nodes in order. What visit adds to the model goes before the node visited.
func (m *Model) Edit(visit func(*Node)) {
	nodes := m.Nodes
	m.Nodes = nil
	for _, node := range nodes {
		visit(node)
		m.Nodes = append(m.Nodes, node)
	}
}

// Become makes the node another operation with the same outputs.
func (n *Node) Become(operator string, inputs ...string) *Node {
	*n = Node{Operator: operator, Inputs: inputs, Outputs: n.Outputs}
	return n
}

// Output is the name of the node's first output.
func (n *Node) Output() string { return n.Outputs[0] }

// Producer is the node that gives a value. For an input or a constant it is a node with no operator.
func (m *Model) Producer(name string) *Node {
	for _, node := range slices.Backward(m.Nodes) {
		if slices.Contains(node.Outputs, name) {
			return node
		}
	}
	return &Node{}
}

// AddFloats appends a node that converts input to floats.
func (m *Model) AddFloats(output, input string) string {
	return m.Add("Cast", output, input).SetInt("to", typeFloat).Output()
}

// Simplify drops the nodes that do nothing, and gives each convolution the bias that is added after it.
func (m *Model) Simplify() {
	same, uses := map[string]string{}, map[string]int{}
	for _, name := range m.Outputs {
		uses[name]++
	}
	m.Nodes = slices.DeleteFunc(m.Nodes, func(node *Node) bool {
		for i, name := range node.Inputs {
			if source, ok := same[name]; ok {
				node.Inputs[i] = source
			}
		}
		if node.Operator == "Identity" && !slices.Contains(m.Outputs, node.Output()) {
			same[node.Output()] = node.Inputs[0]
			return true
		}
		for _, name := range node.Inputs {
			uses[name]++
		}
		return false
	})

	unbiased := map[string]*Node{}
	m.Nodes = slices.DeleteFunc(m.Nodes, func(node *Node) bool {
		if (node.Operator == "Conv" || node.Operator == "ConvTranspose") && len(node.Inputs) == 2 && uses[node.Output()] == 1 {
			unbiased[node.Output()] = node
		}
		if node.Operator != "Add" || unbiased[node.Inputs[0]] == nil {
			return false
		}
		bias, shape := m.Floats(node.Inputs[1])
		if !slices.Equal(shape, []int64{1, int64(len(bias)), 1, 1}) {
			return false
		}
		convolution := unbiased[node.Inputs[0]]
		convolution.Inputs = append(convolution.Inputs, SetConstant(m, node.Output()+"/added", bias, shape[1]))
		convolution.Outputs = node.Outputs
		return true
	})
}
