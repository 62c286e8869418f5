-- The test makes opencode.db of this.
INSERT INTO session VALUES ('ses_1', NULL, '/srv/shop', 'Prices', '1.9.0', 1772539200000, 1772539320000);
INSERT INTO message VALUES
  ('msg_1', 'ses_1', 1772539260000, 1772539260000, '{"role":"user","time":{"created":1772539260000}}'),
  ('msg_2', 'ses_1', 1772539320000, 1772539320000, '{"role":"assistant","time":{"created":1772539320000,"completed":1772539320000},"modelID":"own","cost":0.25,"tokens":{"input":4,"output":5,"reasoning":2,"cache":{"read":60,"write":9}}}');
INSERT INTO part VALUES
  ('prt_1', 'msg_1', 'ses_1', 0, '{"type":"text","text":"Raise the prices."}'),
  ('prt_2', 'msg_2', 'ses_1', 0, '{"type":"tool","tool":"bash","callID":"a","state":{"status":"completed","input":{"command":"make prices"},"output":"raised","metadata":{"exit":0}}}');
