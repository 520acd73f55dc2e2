"""The systems of the MLF-LSTM and HSFE papers, and `handcue-train reproduce`."""
