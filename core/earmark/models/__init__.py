"""Loading a model from its spec: a bundled name, an ONNX file, a Python file or a Hugging Face id."""
