"""Which batches of a history are abnormal. It comes before the phases, so that those batches cannot bend them."""
