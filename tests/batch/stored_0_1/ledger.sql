-- Four batches as version 0.1.0 left them, with a scripted model. repo.bundle has their refs.
BEGIN TRANSACTION;
CREATE TABLE attempts (
    batch TEXT NOT NULL,
    unit TEXT NOT NULL,
    number INTEGER NOT NULL,
    role TEXT NOT NULL,
    session TEXT NOT NULL,
    start TEXT NOT NULL,
    commit_id TEXT,
    claimed_success INTEGER NOT NULL,
    verdict TEXT,
    exit_code INTEGER,
    started REAL NOT NULL,
    ended REAL,
    reason TEXT NOT NULL,
    check_command TEXT,
    report TEXT,
    output TEXT,
    PRIMARY KEY (batch, unit, number)
);
INSERT INTO "attempts" VALUES('4feaa04c','a',1,'sonnet-worker','edb93577-7325-49c7-9986-9fd627a71457','f6a251b66bd794da136acd9f48fb0bd9dcff2000','b8b9788ae455ab4fff382c37468acb40eacb8bdb',1,'accepted',0,1.79890608710884332662e+09,1.79890609196168184281e+09,'','test -f a.txt','Done.','');
INSERT INTO "attempts" VALUES('4feaa04c','b',1,'sonnet-worker','43ffa701-bd53-472c-8e81-407f4c549d20','f6a251b66bd794da136acd9f48fb0bd9dcff2000','90845253777e8093799bb48c9f5bfcda93317303',1,'conflict',0,1.79890608712175726884e+09,1.79890609373394799231e+09,'it conflicts in both','test -f b.txt','Done.','');
INSERT INTO "attempts" VALUES('4feaa04c','b',2,'sonnet-worker','43ffa701-bd53-472c-8e81-407f4c549d20','bf180ccb588751b0069839c40d4ad5aeac532218','1c9bd7175c9ad6d465cfd99833aad5917f697951',0,'stopped',NULL,1.7989060937931921482e+09,1.79890609528239345553e+09,'API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).',NULL,'',NULL);
INSERT INTO "attempts" VALUES('08e12846','a',1,'sonnet-worker','c2204ee5-75fe-4169-a59e-4e64d1d8cdac','f6a251b66bd794da136acd9f48fb0bd9dcff2000','104b7be206c1a64faa3aa081681ace66433d4747',1,'accepted',0,1.79890610510543155669e+09,1.79890610913503479952e+09,'','test -f a.txt','Done.','');
INSERT INTO "attempts" VALUES('08e12846','b',1,'sonnet-worker','da50e4c9-617f-4bc6-9178-9ac67aebdc59','e08198e9e610cbd8c87370ded99176cf99211f27','c40498100d62f20efa7acebc05bbde37f808e116',0,'stopped',NULL,1.79890610938731551173e+09,1.79890611230296349528e+09,'API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).',NULL,'',NULL);
INSERT INTO "attempts" VALUES('b7772b4b','goal',1,'manager','6000d5c1-bbfa-4d51-902b-7cea79a3410c','f6a251b66bd794da136acd9f48fb0bd9dcff2000','26bc78e9b73d77406cd66efececc2fc3fb43a2cb',0,'stopped',NULL,1.79890612453749966625e+09,1.79890613490350222592e+09,'API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).',NULL,'',NULL);
INSERT INTO "attempts" VALUES('b7772b4b+goal+1','a',1,'sonnet-worker','2cabf1a3-9b5b-434f-979e-7dcc7da2afa4','f6a251b66bd794da136acd9f48fb0bd9dcff2000','389fb90ba0a5990f0906a5ec7354b0b7d30740ff',1,'accepted',0,1.79890612977650594713e+09,1.79890613221569132802e+09,'','test -f a.txt','Done.','');
INSERT INTO "attempts" VALUES('b7772b4b+goal+1','b',1,'sonnet-worker','397b3f48-b701-4482-a53a-5fe727727849','26bc78e9b73d77406cd66efececc2fc3fb43a2cb','1e7d015f41514a139336c622158be063941cb329',0,'stopped',NULL,1.79890613226586461065e+09,1.79890613417097043995e+09,'API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).',NULL,'',NULL);
INSERT INTO "attempts" VALUES('f669f1a7','goal',1,'manager','57ef615c-7176-43c1-993c-f6fdc2c94c9b','f6a251b66bd794da136acd9f48fb0bd9dcff2000','04e94b4c8de3e86554763d3bc1aa0c044077e45b',1,'accepted',NULL,1.79890614110071873658e+09,1.79890614797983288764e+09,'',NULL,'Done.',NULL);
INSERT INTO "attempts" VALUES('f669f1a7+goal+1','a',1,'sonnet-worker','9340596d-5e6b-42f8-96a4-e0df0b8742bc','f6a251b66bd794da136acd9f48fb0bd9dcff2000','babec869cc85f1ad044670258e966547743ac8b9',1,'accepted',0,1.7989061450185654163e+09,1.79890614726335525512e+09,'','true','Done.','');
CREATE TABLE batches (
    id TEXT NOT NULL PRIMARY KEY,
    checkout TEXT NOT NULL,
    base TEXT NOT NULL,
    tip TEXT NOT NULL,
    protocol_version TEXT NOT NULL,
    head TEXT,
    branch TEXT,
    parent TEXT,
    dispatcher TEXT,
    under_manager INTEGER NOT NULL,
    check_command TEXT,
    max_usd REAL,
    cap_usd REAL,
    merges TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    inspector TEXT,
    note TEXT,
    landed TEXT,
    started REAL NOT NULL,
    ended REAL,
    -- Kept by the ledger.
    first_ended REAL
);
INSERT INTO "batches" VALUES('4feaa04c','/home/someone/repo','f6a251b66bd794da136acd9f48fb0bd9dcff2000','bf180ccb588751b0069839c40d4ad5aeac532218','07499dc3b89cc506173582df1a915f04e73feb4b','f6a251b66bd794da136acd9f48fb0bd9dcff2000','main',NULL,NULL,0,NULL,25.0,25.0,'[["a", "bf180ccb588751b0069839c40d4ad5aeac532218"]]','PARTIAL','API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).',NULL,NULL,NULL,1.79890608685492730143e+09,1.79890609546965074541e+09,1.79890609546965074541e+09);
INSERT INTO "batches" VALUES('08e12846','/home/someone/repo','f6a251b66bd794da136acd9f48fb0bd9dcff2000','e08198e9e610cbd8c87370ded99176cf99211f27','07499dc3b89cc506173582df1a915f04e73feb4b','f6a251b66bd794da136acd9f48fb0bd9dcff2000','main',NULL,NULL,0,NULL,25.0,25.0,'[["a", "e08198e9e610cbd8c87370ded99176cf99211f27"]]','PARTIAL','API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).',NULL,NULL,NULL,1.79890610504368567471e+09,1.79890611308278012278e+09,1.79890611308278012278e+09);
INSERT INTO "batches" VALUES('b7772b4b','/home/someone/repo','f6a251b66bd794da136acd9f48fb0bd9dcff2000','f6a251b66bd794da136acd9f48fb0bd9dcff2000','07499dc3b89cc506173582df1a915f04e73feb4b','f6a251b66bd794da136acd9f48fb0bd9dcff2000','main',NULL,NULL,0,NULL,25.0,25.0,'[]','PARTIAL','API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).',NULL,NULL,NULL,1.7989061244789931774e+09,1.79890613490447378152e+09,1.79890613490447378152e+09);
INSERT INTO "batches" VALUES('b7772b4b+goal+1','/home/someone/repo','f6a251b66bd794da136acd9f48fb0bd9dcff2000','26bc78e9b73d77406cd66efececc2fc3fb43a2cb','07499dc3b89cc506173582df1a915f04e73feb4b',NULL,NULL,'b7772b4b','6000d5c1-bbfa-4d51-902b-7cea79a3410c',1,NULL,NULL,NULL,'[["a", "26bc78e9b73d77406cd66efececc2fc3fb43a2cb"]]','PARTIAL','API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).',NULL,NULL,NULL,1.79890612453774619101e+09,1.79890613442015647894e+09,1.79890613442015647894e+09);
INSERT INTO "batches" VALUES('f669f1a7','/home/someone/repo','f6a251b66bd794da136acd9f48fb0bd9dcff2000','04e94b4c8de3e86554763d3bc1aa0c044077e45b','07499dc3b89cc506173582df1a915f04e73feb4b','f6a251b66bd794da136acd9f48fb0bd9dcff2000','main',NULL,NULL,0,NULL,25.0,25.0,'[["goal", "04e94b4c8de3e86554763d3bc1aa0c044077e45b"]]','DONE','',NULL,NULL,NULL,1.79890614108069014551e+09,1.79890614805279135698e+09,1.79890614805279135698e+09);
INSERT INTO "batches" VALUES('f669f1a7+goal+1','/home/someone/repo','f6a251b66bd794da136acd9f48fb0bd9dcff2000','04e94b4c8de3e86554763d3bc1aa0c044077e45b','07499dc3b89cc506173582df1a915f04e73feb4b',NULL,NULL,'f669f1a7','57ef615c-7176-43c1-993c-f6fdc2c94c9b',1,NULL,NULL,NULL,'[["a", "04e94b4c8de3e86554763d3bc1aa0c044077e45b"]]','DONE','',NULL,NULL,NULL,1.79890614110087561612e+09,1.79890614747873449318e+09,1.79890614747873449318e+09);
CREATE TABLE checks (
    batch TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    command TEXT NOT NULL,
    exit_code INTEGER NOT NULL,
    started REAL NOT NULL,
    ended REAL NOT NULL,
    output TEXT NOT NULL,
    PRIMARY KEY (batch, commit_id, command)
);
INSERT INTO "checks" VALUES('4feaa04c','f6a251b66bd794da136acd9f48fb0bd9dcff2000','test -f a.txt',1,1.79890609161506581301e+09,1.79890609196113777164e+09,'');
INSERT INTO "checks" VALUES('4feaa04c','f6a251b66bd794da136acd9f48fb0bd9dcff2000','test -f b.txt',1,1.79890609354554033283e+09,1.79890609373360228534e+09,'');
INSERT INTO "checks" VALUES('4feaa04c','bf180ccb588751b0069839c40d4ad5aeac532218','test -f a.txt',0,1.79890609529306411745e+09,1.79890609546857690808e+09,'');
INSERT INTO "checks" VALUES('08e12846','f6a251b66bd794da136acd9f48fb0bd9dcff2000','test -f a.txt',1,1.79890610834680891036e+09,1.79890610912226414684e+09,'');
INSERT INTO "checks" VALUES('08e12846','e08198e9e610cbd8c87370ded99176cf99211f27','test -f a.txt',0,1.79890611240294814106e+09,1.7989061130489704609e+09,'');
INSERT INTO "checks" VALUES('b7772b4b','f6a251b66bd794da136acd9f48fb0bd9dcff2000','test -f a.txt',1,1.79890613212012028692e+09,1.79890613221502828605e+09,'');
INSERT INTO "checks" VALUES('b7772b4b','26bc78e9b73d77406cd66efececc2fc3fb43a2cb','test -f a.txt',0,1.79890613417285108563e+09,1.7989061344189064503e+09,'');
INSERT INTO "checks" VALUES('f669f1a7','f6a251b66bd794da136acd9f48fb0bd9dcff2000','true',0,1.79890614704280161857e+09,1.79890614726277375213e+09,'');
INSERT INTO "checks" VALUES('f669f1a7','04e94b4c8de3e86554763d3bc1aa0c044077e45b','true',0,1.79890614735878896714e+09,1.79890614747468519218e+09,'');
CREATE TABLE protocols (
    version TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    limits TEXT NOT NULL
);
INSERT INTO "protocols" VALUES('07499dc3b89cc506173582df1a915f04e73feb4b','dispatch','','','{"manager_at": 3, "send_backs": 1, "manager_calls": 120, "solo_calls": 100, "report_lines": 15, "worker_calls": 200}');
CREATE TABLE requests (
    id TEXT NOT NULL PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id),
    time REAL NOT NULL,
    model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cache_write_5m_tokens INTEGER NOT NULL,
    cache_write_1h_tokens INTEGER NOT NULL,
    cost_usd REAL
, calls INTEGER, cause TEXT);
INSERT INTO "requests" VALUES('msg_573b939cb8f448c9b405a68f27edfee7','edb93577-7325-49c7-9986-9fd627a71457',1.79890609000039935119e+09,'claude-sonnet-5-6',4635,35,0,0,0,0.00962,NULL,NULL);
INSERT INTO "requests" VALUES('msg_d88e140029344912bd5b6861675a5555','edb93577-7325-49c7-9986-9fd627a71457',1.79890609089732360836e+09,'claude-sonnet-5-6',4711,9,0,0,0,0.009512,NULL,NULL);
INSERT INTO "requests" VALUES('msg_1b657d385dbe48589b81b7e6354f0d1b','43ffa701-bd53-472c-8e81-407f4c549d20',1.7989060921559360027e+09,'claude-sonnet-5-6',4635,35,0,0,0,0.00962,NULL,NULL);
INSERT INTO "requests" VALUES('msg_7dd3c92ebc8a4a22972aec7271437d77','43ffa701-bd53-472c-8e81-407f4c549d20',1.7989060930753223896e+09,'claude-sonnet-5-6',4711,9,0,0,0,0.009512,NULL,NULL);
INSERT INTO "requests" VALUES('msg_27f7a075442448dda7aa28740fea9279','c2204ee5-75fe-4169-a59e-4e64d1d8cdac',1798906106.42718,'claude-sonnet-5-6',4666,32,0,0,0,0.009652,NULL,NULL);
INSERT INTO "requests" VALUES('msg_cae46f7abb724bc1bfcac60672c25a9c','c2204ee5-75fe-4169-a59e-4e64d1d8cdac',1.79890610736036944388e+09,'claude-sonnet-5-6',4739,9,0,0,0,0.009568,NULL,NULL);
INSERT INTO "requests" VALUES('msg_fc84c057ff064673815189f9443c9001','da50e4c9-617f-4bc6-9178-9ac67aebdc59',1.79890611108855700489e+09,'claude-sonnet-5-6',4666,33,0,0,0,0.009662,NULL,NULL);
INSERT INTO "requests" VALUES('msg_a7b6bea2e5754b28b88d8f592aa0285d','6000d5c1-bbfa-4d51-902b-7cea79a3410c',1.7989061295332443714e+09,'claude-opus-5-6',6472,68,0,0,0,0.027248,NULL,NULL);
INSERT INTO "requests" VALUES('msg_240e2efbc0ae420c8cdf28c8d20d1c1f','2cabf1a3-9b5b-434f-979e-7dcc7da2afa4',1.79890613108532762534e+09,'claude-sonnet-5-6',4666,32,0,0,0,0.009652,NULL,NULL);
INSERT INTO "requests" VALUES('msg_459e25b4460049e782c816f1f71d8b24','2cabf1a3-9b5b-434f-979e-7dcc7da2afa4',1.7989061317424683571e+09,'claude-sonnet-5-6',4739,9,0,0,0,0.009568,NULL,NULL);
INSERT INTO "requests" VALUES('msg_a46b5b05de914702bdba155d2776b193','397b3f48-b701-4482-a53a-5fe727727849',1.79890613318302965161e+09,'claude-sonnet-5-6',4666,33,0,0,0,0.009662,NULL,NULL);
INSERT INTO "requests" VALUES('msg_3eb1cc6c57b040e1a07afcd64bdab8f9','57ef615c-7176-43c1-993c-f6fdc2c94c9b',1.79890614480697631836e+09,'claude-opus-5-6',6472,46,0,0,0,0.026808,NULL,NULL);
INSERT INTO "requests" VALUES('msg_0c3e653c491443fe9063ed7a044c6d0e','9340596d-5e6b-42f8-96a4-e0df0b8742bc',1.79890614604554390908e+09,'claude-sonnet-5-6',4664,32,0,0,0,0.009648,NULL,NULL);
INSERT INTO "requests" VALUES('msg_7bbd508a49674d6c8ff3a77f655a1af7','9340596d-5e6b-42f8-96a4-e0df0b8742bc',1.79890614658485436441e+09,'claude-sonnet-5-6',4737,9,0,0,0,0.009564,NULL,NULL);
INSERT INTO "requests" VALUES('msg_c2cdaaaafb024b3c9c65544e9c754441','57ef615c-7176-43c1-993c-f6fdc2c94c9b',1.79890614771578478819e+09,'claude-opus-5-6',6606,9,0,0,0,0.026604,NULL,NULL);
CREATE TABLE sessions (
    id TEXT NOT NULL PRIMARY KEY,
    role TEXT NOT NULL,
    tier TEXT NOT NULL,
    source TEXT NOT NULL,
    interactive INTEGER NOT NULL DEFAULT 0,
    parent TEXT,
    batch TEXT,
    unit TEXT,
    protocol_version TEXT,
    pinned_model TEXT,
    pinned_effort TEXT,
    model TEXT,
    effort TEXT,
    calls INTEGER NOT NULL DEFAULT 0,
    budget_calls INTEGER NOT NULL DEFAULT 0,
    peak_calls INTEGER NOT NULL DEFAULT 0,
    budgets INTEGER NOT NULL DEFAULT 1,
    wakeups INTEGER NOT NULL DEFAULT 0,
    outcome TEXT,
    started REAL NOT NULL,
    ended REAL,
    -- The ledger keeps the rest itself, so that no report has to add up every request.
    stray_model TEXT,
    stray_effort TEXT,
    workers INTEGER NOT NULL DEFAULT 0,
    requests INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cache_read_tokens INTEGER NOT NULL DEFAULT 0,
    cache_write_5m_tokens INTEGER NOT NULL DEFAULT 0,
    cache_write_1h_tokens INTEGER NOT NULL DEFAULT 0,
    unpriced_requests INTEGER NOT NULL DEFAULT 0,
    known_usd REAL NOT NULL DEFAULT 0,
    cost_usd REAL
);
INSERT INTO "sessions" VALUES('edb93577-7325-49c7-9986-9fd627a71457','sonnet-worker','worker','launch',0,NULL,'4feaa04c','a','07499dc3b89cc506173582df1a915f04e73feb4b','sonnet','medium','claude-sonnet-5-6','medium',1,1,1,1,0,'finished',1.79890608707402491562e+09,1.79890609102773571014e+09,NULL,NULL,0,2,9346,44,0,0,0,0,0.019132,0.019132);
INSERT INTO "sessions" VALUES('43ffa701-bd53-472c-8e81-407f4c549d20','sonnet-worker','worker','launch',0,NULL,'4feaa04c','b','07499dc3b89cc506173582df1a915f04e73feb4b','sonnet','medium','claude-sonnet-5-6','medium',1,1,1,1,0,'outage',1.79890608712143898004e+09,1.79890609516946983334e+09,NULL,NULL,0,2,9346,44,0,0,0,0,0.019132,0.019132);
INSERT INTO "sessions" VALUES('c2204ee5-75fe-4169-a59e-4e64d1d8cdac','sonnet-worker','worker','launch',0,NULL,'08e12846','a','07499dc3b89cc506173582df1a915f04e73feb4b','sonnet','medium','claude-sonnet-5-6','medium',1,1,1,1,0,'finished',1.79890610510443401336e+09,1.79890610749960088736e+09,NULL,NULL,0,2,9405,41,0,0,0,0,0.01922,0.01922);
INSERT INTO "sessions" VALUES('da50e4c9-617f-4bc6-9178-9ac67aebdc59','sonnet-worker','worker','launch',0,NULL,'08e12846','b','07499dc3b89cc506173582df1a915f04e73feb4b','sonnet','medium','claude-sonnet-5-6','medium',1,1,1,1,0,'outage',1.79890610938684105879e+09,1.7989061118830807209e+09,NULL,NULL,0,1,4666,33,0,0,0,0,0.009662,0.009662);
INSERT INTO "sessions" VALUES('6000d5c1-bbfa-4d51-902b-7cea79a3410c','manager','manager','launch',0,NULL,'b7772b4b','goal','07499dc3b89cc506173582df1a915f04e73feb4b','opus','high','claude-opus-5-6','high',1,1,1,1,1,'stopped',1.79890612453613066672e+09,1.79890613473092150689e+09,NULL,NULL,2,1,6472,68,0,0,0,0,0.027248,0.027248);
INSERT INTO "sessions" VALUES('2cabf1a3-9b5b-434f-979e-7dcc7da2afa4','sonnet-worker','worker','launch',0,'6000d5c1-bbfa-4d51-902b-7cea79a3410c','b7772b4b+goal+1','a','07499dc3b89cc506173582df1a915f04e73feb4b','sonnet','medium','claude-sonnet-5-6','medium',1,1,1,1,0,'finished',1.79890612977611875529e+09,1.79890613183554434772e+09,NULL,NULL,0,2,9405,41,0,0,0,0,0.01922,0.01922);
INSERT INTO "sessions" VALUES('397b3f48-b701-4482-a53a-5fe727727849','sonnet-worker','worker','launch',0,'6000d5c1-bbfa-4d51-902b-7cea79a3410c','b7772b4b+goal+1','b','07499dc3b89cc506173582df1a915f04e73feb4b','sonnet','medium','claude-sonnet-5-6','medium',1,1,1,1,0,'outage',1.79890613226555299763e+09,1.7989061339673643112e+09,NULL,NULL,0,1,4666,33,0,0,0,0,0.009662,0.009662);
INSERT INTO "sessions" VALUES('57ef615c-7176-43c1-993c-f6fdc2c94c9b','manager','manager','launch',0,NULL,'f669f1a7','goal','07499dc3b89cc506173582df1a915f04e73feb4b','opus','high','claude-opus-5-6','high',1,1,1,1,1,'finished',1.79890614109999799727e+09,1.79890614779873633387e+09,NULL,NULL,1,2,13078,55,0,0,0,0,0.053412,0.053412);
INSERT INTO "sessions" VALUES('9340596d-5e6b-42f8-96a4-e0df0b8742bc','sonnet-worker','worker','launch',0,'57ef615c-7176-43c1-993c-f6fdc2c94c9b','f669f1a7+goal+1','a','07499dc3b89cc506173582df1a915f04e73feb4b','sonnet','medium','claude-sonnet-5-6','medium',1,1,1,1,0,'finished',1.79890614501823139191e+09,1.79890614665662884716e+09,NULL,NULL,0,2,9401,41,0,0,0,0,0.019212,0.019212);
CREATE TABLE transcripts (
    path TEXT NOT NULL,
    reader TEXT NOT NULL,
    position INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    size INTEGER NOT NULL,
    modified REAL NOT NULL,
    PRIMARY KEY (reader, path)
);
CREATE TABLE units (
    batch TEXT NOT NULL,
    id TEXT NOT NULL,
    role TEXT NOT NULL,
    task TEXT NOT NULL,
    check_command TEXT,
    paths TEXT,
    after TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    report TEXT NOT NULL,
    notes TEXT NOT NULL,
    commit_id TEXT,
    attempts INTEGER NOT NULL,
    send_backs INTEGER NOT NULL,
    conflicts INTEGER NOT NULL,
    repairs INTEGER NOT NULL,
    redone INTEGER NOT NULL,
    session TEXT,
    inner_batch TEXT,
    worktree TEXT,
    start TEXT,
    saved TEXT,
    feedback TEXT NOT NULL,
    started REAL,
    ended REAL,
    PRIMARY KEY (batch, id)
);
INSERT INTO "units" VALUES('4feaa04c','a','sonnet-worker','Create a.txt.','test -f a.txt',NULL,'[]','DONE','','Done.','[]','bf180ccb588751b0069839c40d4ad5aeac532218',1,0,0,0,0,'edb93577-7325-49c7-9986-9fd627a71457',NULL,'/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-0/repo',NULL,NULL,'',1.79890608710912108421e+09,1.7989060921065936089e+09);
INSERT INTO "units" VALUES('4feaa04c','b','sonnet-worker','Create b.txt.','test -f b.txt',NULL,'[]','PARTIAL','API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).','Done.','["its worker was left to resolve a conflict in both"]',NULL,2,0,1,0,0,'43ffa701-bd53-472c-8e81-407f4c549d20',NULL,'/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-1/repo','bf180ccb588751b0069839c40d4ad5aeac532218','1c9bd7175c9ad6d465cfd99833aad5917f697951','Your work passed, but it conflicts with work that was merged meanwhile. The working directory now holds
both, with conflict markers where git could write them. In conflict: both
Where it could not, as in a binary file, `git show 90845253777e8093799bb48c9f5bfcda93317303:PATH` prints your side.

Resolve each so that both sides'' purposes survive, since the other side''s check will run again too. Then report.',1.79890608712178063396e+09,1.79890609528241944307e+09);
INSERT INTO "units" VALUES('08e12846','a','sonnet-worker','Create a.txt.','test -f a.txt',NULL,'[]','DONE','','Done.','[]','e08198e9e610cbd8c87370ded99176cf99211f27',1,0,0,0,0,'c2204ee5-75fe-4169-a59e-4e64d1d8cdac',NULL,'/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-0/repo',NULL,NULL,'',1.7989061051054756642e+09,1.79890610932467985149e+09);
INSERT INTO "units" VALUES('08e12846','b','sonnet-worker','Create b.txt.','test -f b.txt',NULL,'["a"]','PARTIAL','API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).','','[]',NULL,1,0,0,0,0,'da50e4c9-617f-4bc6-9178-9ac67aebdc59',NULL,'/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-0/repo','e08198e9e610cbd8c87370ded99176cf99211f27','c40498100d62f20efa7acebc05bbde37f808e116','',1.79890610938736057278e+09,1.79890611230299472811e+09);
INSERT INTO "units" VALUES('08e12846','c','sonnet-worker','Create c.txt.','test -f c.txt',NULL,'["b"]','PARTIAL','it waits for b','','[]',NULL,0,0,0,0,0,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL);
INSERT INTO "units" VALUES('b7772b4b','goal','manager','Make the files.',NULL,NULL,'[]','PARTIAL','API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).','','[]',NULL,1,0,0,0,0,'6000d5c1-bbfa-4d51-902b-7cea79a3410c','b7772b4b+goal+1','/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-0/repo','f6a251b66bd794da136acd9f48fb0bd9dcff2000','26bc78e9b73d77406cd66efececc2fc3fb43a2cb','',1.79890612453790950777e+09,1.79890613490353226669e+09);
INSERT INTO "units" VALUES('b7772b4b+goal+1','a','sonnet-worker','Create a.txt.','test -f a.txt',NULL,'[]','DONE','','Done.','[]','26bc78e9b73d77406cd66efececc2fc3fb43a2cb',1,0,0,0,0,'2cabf1a3-9b5b-434f-979e-7dcc7da2afa4',NULL,'/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-1/repo',NULL,NULL,'',1.7989061297765438557e+09,1.79890613226346921926e+09);
INSERT INTO "units" VALUES('b7772b4b+goal+1','b','sonnet-worker','Create b.txt.','test -f b.txt',NULL,'["a"]','PARTIAL','API Error: 500 Down. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:43505).','','[]',NULL,1,0,0,0,0,'397b3f48-b701-4482-a53a-5fe727727849',NULL,'/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-1/repo','26bc78e9b73d77406cd66efececc2fc3fb43a2cb','1e7d015f41514a139336c622158be063941cb329','',1.79890613226588749881e+09,1.79890613417100167278e+09);
INSERT INTO "units" VALUES('f669f1a7','goal','manager','Make the files.',NULL,NULL,'[]','DONE','','Done.','[]','04e94b4c8de3e86554763d3bc1aa0c044077e45b',1,0,0,0,0,'57ef615c-7176-43c1-993c-f6fdc2c94c9b','f669f1a7+goal+1','/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-0/repo',NULL,NULL,'',1.79890614110108566282e+09,1.7989061479916057586e+09);
INSERT INTO "units" VALUES('f669f1a7+goal+1','a','sonnet-worker','Create a.txt.','true',NULL,'[]','DONE','','Done.','["its check already passed on the base"]','04e94b4c8de3e86554763d3bc1aa0c044077e45b',1,0,0,0,0,'9340596d-5e6b-42f8-96a4-e0df0b8742bc',NULL,'/home/someone/home/.cache/launch/worktrees/c653ef9cd792/work-1/repo',NULL,NULL,'',1.79890614501859331126e+09,1.79890614734964823717e+09);
CREATE INDEX sessions_by_batch ON sessions (batch, unit);
CREATE INDEX sessions_by_parent ON sessions (parent);
CREATE INDEX batches_by_parent ON batches (parent, started);
CREATE INDEX batches_by_dispatcher ON batches (dispatcher);
CREATE INDEX requests_by_session ON requests (session, time);
CREATE VIEW limits AS
SELECT
    version,
    coalesce(json_extract(limits, '$.manager_at'), 3) AS manager_at,
    coalesce(json_extract(limits, '$.manager_calls'), 120) AS manager_calls,
    coalesce(json_extract(limits, '$.solo_calls'), 100) AS solo_calls,
    coalesce(json_extract(limits, '$.worker_calls'), 200) AS worker_calls
FROM (SELECT version, limits FROM protocols UNION ALL SELECT NULL, '{}');
CREATE VIEW orders AS
SELECT s.id AS session, b.id AS batch, b.started, coalesce(b.first_ended, b.ended, s.ended) AS ended
FROM batches b JOIN sessions s ON s.id = b.dispatcher
WHERE s.tier = 'coordinator'
UNION ALL
-- A subagent that was given a second prompt had answered its order before that.
SELECT s.id, NULL, subagent.started, iif(subagent.budgets = 1, subagent.ended, (
    SELECT max(time) FROM requests WHERE session = subagent.id AND time < coalesce(
        (SELECT time FROM requests WHERE session = subagent.id AND cause = 'prompt' ORDER BY time LIMIT 1, 1),
        subagent.ended + 1
    )
))
FROM sessions s JOIN sessions subagent ON subagent.parent = s.id
WHERE s.tier = 'coordinator' AND subagent.source = 'import';
CREATE VIEW violations AS
WITH
judged AS NOT MATERIALIZED (
    SELECT s.*, manager_at, solo_calls,
        CASE tier WHEN 'manager' THEN manager_calls WHEN 'worker' THEN worker_calls END AS allowed_calls
    FROM sessions s
    CROSS JOIN version_limits l
        ON l.version IS (SELECT version FROM protocols WHERE version = s.protocol_version)
),
version_limits AS MATERIALIZED (SELECT * FROM limits),
fan_outs AS (
    SELECT session, max(open) AS open, time
    FROM (
        SELECT session, time, sum(step) OVER (PARTITION BY session ORDER BY time, step) AS open
        FROM (
            SELECT session, started AS time, 1 AS step FROM orders
            UNION ALL
            SELECT session, ended, -1 FROM orders WHERE ended IS NOT NULL
        )
    )
    GROUP BY session
)
SELECT
    'solo_manager' AS rule, id AS session, role, batch, unit, protocol_version, started AS time,
    printf('%d calls and no worker; the limit is %d', calls, solo_calls) AS detail
FROM judged
WHERE tier = 'manager' AND workers = 0 AND calls > solo_calls
    AND id NOT IN (SELECT inspector FROM batches WHERE inspector IS NOT NULL)
UNION ALL
SELECT 'over_budget', id, role, batch, unit, protocol_version, started,
    printf('%d calls on a budget of %d', peak_calls, allowed_calls)
FROM judged
WHERE peak_calls > allowed_calls
UNION ALL
SELECT 'pin_mismatch', id, role, batch, unit, protocol_version, started,
    printf('pinned to %s, %s; ran %s, %s', pinned_model, coalesce(pinned_effort, 'any effort'),
        coalesce(stray_model, model, 'an unknown model'), coalesce(stray_effort, effort, 'no effort'))
FROM sessions
WHERE stray_model IS NOT NULL OR stray_effort IS NOT NULL
UNION ALL
SELECT
    iif(verdict = 'out_of_scope', 'out_of_scope', 'false_done'),
    a.session, a.role, a.batch, a.unit, s.protocol_version, a.started,
    iif(verdict = 'out_of_scope',
        printf('attempt %d: %s', number, reason),
        printf('attempt %d claimed success; `%s` exited with %s', number, check_command, exit_code))
FROM attempts a LEFT JOIN sessions s ON s.id = a.session
WHERE verdict = 'out_of_scope' OR exit_code != 0 AND claimed_success
UNION ALL
SELECT 'split_fan_out', id, role, NULL, NULL, protocol_version, time,
    printf('%d separate orders open at once; %d or more belong in one', open, manager_at)
FROM fan_outs CROSS JOIN judged ON id = session
WHERE open >= manager_at;
CREATE VIEW cost_by_role AS
SELECT
    role, count(*) AS sessions, sum(calls) AS calls,
    sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
    sum(cache_read_tokens) AS cache_read_tokens,
    sum(cache_write_5m_tokens + cache_write_1h_tokens) AS cache_write_tokens,
    round(sum(known_usd), 10) AS known_usd,
    iif(sum(unpriced_requests), NULL, round(sum(known_usd), 10)) AS cost_usd
FROM sessions
GROUP BY role;
CREATE VIEW cost_by_protocol AS
SELECT
    protocol_version, count(*) AS sessions, min(started) AS first_used, max(started) AS last_used,
    round(sum(known_usd), 10) AS known_usd,
    iif(sum(unpriced_requests), NULL, round(sum(known_usd), 10)) AS cost_usd
FROM sessions
GROUP BY protocol_version;
CREATE VIEW first_try AS
SELECT role, count(*) AS units, sum(passed) AS passed, avg(passed) AS pass_rate
FROM (
    SELECT role, verdict, exit_code, verdict = 'accepted' AND exit_code = 0 AS passed, min(number)
    FROM attempts
    WHERE verdict NOT IN ('stopped', 'conflict')
    GROUP BY batch, unit
)
WHERE verdict != 'accepted' OR exit_code IS NOT NULL
GROUP BY role;
CREATE VIEW wakeups AS
WITH
ordered AS MATERIALIZED (
    SELECT dispatcher, count(a.ended) AS reports, min(a.started) AS started
    FROM batches b CROSS JOIN attempts a ON a.batch = b.id
    WHERE dispatcher IS NOT NULL
    GROUP BY b.id
),
dispatched AS MATERIALIZED (
    SELECT dispatcher, reports, (
        SELECT rowid FROM requests
        WHERE session = dispatcher AND time <= started AND cause IS NOT 'side'
        ORDER BY time DESC
    ) AS request
    FROM ordered
),
dispatchers AS (
    SELECT
        dispatcher, count(*) AS batches, sum(reports) AS reports, max(r.model) AS model,
        sum(reports * (input_tokens + output_tokens + cache_read_tokens
            + cache_write_5m_tokens + cache_write_1h_tokens)) / sum(iif(request, reports, 0)) AS context_tokens
    FROM dispatched LEFT JOIN requests r ON r.rowid = request
    GROUP BY dispatcher
)
SELECT
    s.id AS session, s.role, coalesce(d.model, s.model) AS model, s.wakeups AS happened,
    coalesce(max(reports - max(s.wakeups, batches), 0), 0) AS absorbed, context_tokens
FROM sessions s LEFT JOIN dispatchers d ON d.dispatcher = s.id
WHERE s.wakeups OR reports;
CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN
    UPDATE sessions SET workers = workers + 1 WHERE id = new.parent AND new.tier = 'worker';
    UPDATE sessions SET
        cost_usd = 0,
        workers = (SELECT count(*) FROM sessions WHERE parent = new.id AND tier = 'worker')
    WHERE id = new.id;
END;
CREATE TRIGGER session_moved AFTER UPDATE OF parent, tier ON sessions
WHEN old.parent IS NOT new.parent OR old.tier != new.tier BEGIN
    UPDATE sessions SET workers = workers - 1 WHERE id = old.parent AND old.tier = 'worker';
    UPDATE sessions SET workers = workers + 1 WHERE id = new.parent AND new.tier = 'worker';
END;
CREATE TRIGGER request_added AFTER INSERT ON requests BEGIN
    UPDATE sessions SET
        requests = requests + 1,
        input_tokens = input_tokens + new.input_tokens,
        output_tokens = output_tokens + new.output_tokens,
        cache_read_tokens = cache_read_tokens + new.cache_read_tokens,
        cache_write_5m_tokens = cache_write_5m_tokens + new.cache_write_5m_tokens,
        cache_write_1h_tokens = cache_write_1h_tokens + new.cache_write_1h_tokens,
        unpriced_requests = unpriced_requests + (new.cost_usd IS NULL),
        known_usd = round(known_usd + coalesce(new.cost_usd, 0), 10),
        cost_usd = round(cost_usd + new.cost_usd, 10)
    WHERE id = new.session;
END;
CREATE TRIGGER request_changed AFTER UPDATE ON requests BEGIN
    UPDATE sessions SET
        requests = requests - 1,
        input_tokens = input_tokens - old.input_tokens,
        output_tokens = output_tokens - old.output_tokens,
        cache_read_tokens = cache_read_tokens - old.cache_read_tokens,
        cache_write_5m_tokens = cache_write_5m_tokens - old.cache_write_5m_tokens,
        cache_write_1h_tokens = cache_write_1h_tokens - old.cache_write_1h_tokens,
        unpriced_requests = unpriced_requests - (old.cost_usd IS NULL),
        known_usd = round(known_usd - coalesce(old.cost_usd, 0), 10)
    WHERE id = old.session;
    UPDATE sessions SET
        requests = requests + 1,
        input_tokens = input_tokens + new.input_tokens,
        output_tokens = output_tokens + new.output_tokens,
        cache_read_tokens = cache_read_tokens + new.cache_read_tokens,
        cache_write_5m_tokens = cache_write_5m_tokens + new.cache_write_5m_tokens,
        cache_write_1h_tokens = cache_write_1h_tokens + new.cache_write_1h_tokens,
        unpriced_requests = unpriced_requests + (new.cost_usd IS NULL),
        known_usd = round(known_usd + coalesce(new.cost_usd, 0), 10)
    WHERE id = new.session;
    UPDATE sessions SET cost_usd = iif(unpriced_requests, NULL, known_usd) WHERE id IN (old.session, new.session);
END;
CREATE TRIGGER batch_ended AFTER UPDATE OF ended ON batches WHEN new.first_ended IS NULL BEGIN
    UPDATE batches SET first_ended = coalesce(old.ended, new.ended) WHERE id = new.id;
END;
COMMIT;
PRAGMA user_version = 2;
