perflab_folder(model USES common/protocol formats/harnesses)
