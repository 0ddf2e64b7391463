# `monopoly-marl export`. The file is checked against the policy before it is kept.

policy: ""            # a policy folder, or a run folder
format: torchscript   # torchscript (policy.pt) | pt2 (torch.export) | onnx (the `onnx` extra)
rules: null           # for the action names, the check, and the prices in a debt rule;
                      # null: those that the policy was trained under
positions: 2000       # from real games, to check the file on; at least 100
out: runs/export
