"""The plain values that every layer shares: data sets, inputs, findings, labels and names."""
