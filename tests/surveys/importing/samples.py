"""The same three people as each survey tool exports them. The third did not finish."""

PARTY, QUIET = "Am the life of the party.", "Am quiet around strangers."

QUALTRICS = f"""\
StartDate,EndDate,Status,IPAddress,Progress,Finished,ResponseId,RecipientEmail,LocationLatitude,Q1_1,Q1_2,Q2,T_Page Submit
Start Date,End Date,Response Type,IP Address,Progress,Finished,Response ID,Recipient Email,Location Latitude,Describe yourself - {PARTY},Describe yourself - {QUIET},Pet?,Timing - Page Submit
"{{""ImportId"":""startDate"",""timeZone"":""America/Denver""}}","{{""ImportId"":""endDate""}}",,,,,,,,,,,
2024-03-13 07:00:00,2024-03-13 07:01:00,Survey Preview,,100,True,R_p,,,Very accurate,Very accurate,Cat,1
2024-03-13 08:00:00,2024-03-13 08:05:00,IP Address,192.0.2.1,100,True,R_a,ann@example.org,51.5,Very accurate,Very inaccurate,Cat,20.5
2024-03-13 09:00:00,2024-03-13 09:05:00,Spam,192.0.2.9,100,True,R_s,,,Very accurate,Very accurate,Cat,1
2024-03-14 08:00:00,2024-03-14 08:05:00,IP Address,192.0.2.2,100,True,R_b,bo@example.org,48.1,Moderately inaccurate,Moderately accurate,Dog,31
2024-03-15 08:00:00,2024-03-15 08:05:00,IP Address,192.0.2.3,40,False,R_c,,,Very accurate,-99,,9
"""  # noqa: E501

QUALTRICS_LEGACY = f"""\
\ufeffV1,V3,V6,V7,V8,V9,V10,Q1_1,Q1_2,Q2,
ResponseID,Name,IPAddress,Status,StartDate,EndDate,Finished,Describe yourself-{PARTY},Describe yourself-{QUIET},Pet?,
R_a,Ann,192.0.2.1,0,2024-03-13 14:00:00,2024-03-13 14:05:00,1,5,1,Cat,
R_s,,192.0.2.9,8,2024-03-13 15:00:00,2024-03-13 15:05:00,1,5,5,Cat,
R_b,Bo,192.0.2.2,0,2024-03-14 14:00:00,2024-03-14 14:05:00,1,2,4,Dog,
R_c,Cy,192.0.2.3,0,2024-03-15 14:00:00,2024-03-15 14:05:00,0,5,,,
"""  # noqa: E501

GOOGLE_FORMS = """\
Timestamp,Email Address,True? [I am the life of the party],True? [I’m quiet around strangers],Pet?
2024/03/13 3:05:00 PM GMT+1,ann@example.org,Very Accurate,Very Inaccurate,Cat
2024/03/13 3:05:00 PM GMT+1,bo@example.org,Moderately Inaccurate,Moderately Accurate,Dog
2024/03/15 3:05:00 PM GMT+1,cy@example.org,Very Accurate,,
"""

LIMESURVEY = f"""\
\ufeff"id";"submitdate";"lastpage";"ipaddr";"B5[E1]. You [{PARTY}]";"B5[E10]. You [{QUIET}]";"pet"
"1";"2024-03-13 14:05:00";"2";"192.0.2.1";"5";"1";"Cat"
"2";"2024-03-14 14:05:00";"2";"192.0.2.2";"2";"4";"Dog"
"3";"";"1";"192.0.2.3";"5";"N/A";"N/A"
"""

SURVEYMONKEY = f"""\
Respondent ID,Collector ID,Start Date,End Date,IP Address,Describe yourself,,Pet?
,,,,,{PARTY},{QUIET},Response
101,7,03/13/2024 02:00:00 PM,03/13/2024 02:05:00 PM,192.0.2.1,Very accurate,Very inaccurate,Cat
102,7,03/14/2024 02:00:00 PM,03/14/2024 02:05:00 PM,192.0.2.2,Moderately inaccurate,Moderately accurate,Dog
103,7,03/15/2024 02:00:00 PM,03/15/2024 02:05:00 PM,192.0.2.3,Very accurate,,
"""  # noqa: E501

REDCAP = """\
study_no,redcap_survey_identifier,self_timestamp,e1,e2,pet___1,self_complete,visit,visit_complete
1,ann@example.org,2024-03-13 14:05:00,5,1,1,2,,0
2,,2024-03-14 14:05:00,2,4,0,2,,0
3,,[not completed],5,,,0,,0
"""

MTURK = """\
HITId,Reward,AssignmentId,WorkerId,AcceptTime,SubmitTime,Answer.E1,Answer.E2,Answer.pet,Approve,Reject
H,$0.50,A1,W1,Wed Mar 13 07:00:00 PDT 2024,Wed Mar 13 07:05:00 PDT 2024,5,1,Cat
H,$0.50,A2,W2,Thu Mar 14 07:00:00 PDT 2024,Thu Mar 14 07:05:00 PDT 2024,2,4,Dog
H,$0.50,A3,W3,Fri Mar 15 07:00:00 PDT 2024,Fri Mar 15 07:05:00 PDT 2024,5,,
"""
