"""The inputs of the MLF-LSTM and HSFE papers, for the bundles of `handcue-train reproduce`."""
